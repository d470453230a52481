step: 3
kind: expect
reason: A symbolic link made in a writable mount lets the guest write a file in a read-only one.
