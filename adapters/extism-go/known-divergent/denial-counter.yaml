step: 2
kind: expect
reason: The SDK does not count refusals.
