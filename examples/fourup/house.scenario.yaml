why: alone, a player faces the house, which blocks a line of three
steps:
  - expect: {row: 3, text: the house}
  - repeat: 3
    steps:
      - rune: "1"
      - until: {text: Your turn}
      - expect: {elapsed: 600ms}
  - expect: {cell: {row: 10, col: 27, rune: O}}
