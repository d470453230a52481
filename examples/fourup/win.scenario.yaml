why: four in a column wins, and the win is recorded
seats: 2
pin: true
steps:
  - repeat: 3
    steps:
      - {rune: "1", seat: 0}
      - {rune: "2", seat: 1}
  - expect: {text: Your turn, ended: false}
  - rune: "1"
  - expect:
      text: You win!
      cell: {row: 10, col: 27, rune: X, fg: "#f05046", bold: true}
      result: [{seat: 0, rank: 1, metric: 1}, {seat: 1, rank: 2, metric: 0}]
      kv: {wins: "1"}
  - expect: {seat: 1, text: You lose, kv: {wins: null}}
  - shot: won
