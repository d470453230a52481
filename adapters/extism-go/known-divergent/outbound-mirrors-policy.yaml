step: 3
kind: expect
reason: The SDK's allowed hosts are names only, with no scheme or port.
