why: a player who comes back after a hibernation has the same side and board
seats: 2
steps:
  - rune: "7"
  - leave: 0
  - leave: 1
  - hibernate:
  - pause: 3h
  - join: 1
  - join: 0
  - expect: {seat: 1, text: "Your turn: 30s", cell: {row: 16, col: 51, rune: X}}
  - expect: {seat: 0, text: Waiting}
