// The two hosts that come with the suite.
#pragma once

#include "base/error.h"

// Proctor's own sandbox. Its context is the probe, as a loaded plugin.
extern const proctor_host own_host;

// A program that speaks the JSON-lines protocol in docs/conform.md. Its context is one of these.
typedef struct {
    const char *command;       // for the shell
    int64_t timeout, lifetime; // for each answer, and for all of a sandbox's together
} HostCommand;

extern const proctor_host command_host;
