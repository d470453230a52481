step: 2
kind: expect
reason: An allowed host is allowed on every port.
