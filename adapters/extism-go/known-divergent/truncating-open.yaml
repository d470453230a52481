step: 2
kind: expect
reason: An open that truncates but asks only to read empties a file on a read-only mount.
