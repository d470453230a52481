// Running another program, with no shell between.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

// Runs `arguments` (null-terminated) in `folder` with no standard input, and fails unless it exits
// with 0. Its output is added to `output`, or with null goes to standard error.
bool process_run(const char *const *arguments, const char *folder, Buffer *output, Error *error);

// A shell command to talk to, through one socket for its standard input and output.
typedef struct {
    int pid, socket;
} Peer;

bool peer_start(Peer *peer, const char *command, Error *error);

// Kills it and all that it started. Harmless on a zeroed peer.
void peer_stop(Peer *peer);
