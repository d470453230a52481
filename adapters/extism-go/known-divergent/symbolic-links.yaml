step: 2
kind: expect
reason: The SDK follows a symbolic link out of its mount.
