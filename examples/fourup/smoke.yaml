seed: 1
seats: 2
steps:
  - shot: opening
  - rune: "4"
  - seat: 1
  - key: left
  - key: enter
  - seat: 0
  - rune: "4"
  - advance: 2s
  - shot: midgame
