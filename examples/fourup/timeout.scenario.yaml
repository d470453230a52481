why: an idle player loses the turn after exactly thirty seconds
seats: 2
steps:
  - advance: 29s
  - expect: {text: "Your turn: 1s"}
  - until: {seat: 1, text: Your turn}
  - expect: {elapsed: 1s}
