step: 2
kind: expect
reason: Only the first URL is checked, so a redirect can lead to any host.
