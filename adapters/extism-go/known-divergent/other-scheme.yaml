step: 2
kind: expect
reason: An allowed host is allowed by both http and https.
