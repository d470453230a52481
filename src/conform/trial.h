// One conformance scenario's dealings with a host. After a first failure, the rest do nothing.
#pragma once

#include "conform/loopback.h"
#include "scenario/report.h"

typedef struct {
    const proctor_host *host;
    Report *report;
    Pool pool;
    const char *folder; // its scratch files: data/a.txt, out/old.txt and secret.txt
    const char *wasm;
    Loopback server;
    void *handle;
    int64_t step; // how many checks it has made
} HostTrial;

typedef struct {
    const char *stem, *name;
    void (*run)(HostTrial *trial);
} HostScenario;

// Null-terminated.
extern const HostScenario host_scenarios[];

// Runs the scenario, and disposes of whatever it made. Its files go beside `wasm`, for the caller
// to remove: a host that crashes takes this process with it.
void host_trial_run(const HostScenario *scenario, const proctor_host *host, const char *wasm,
                    Report *report);

// Null-terminated lists of text.
#define RULES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define NO_RULES RULES(NULL)

const char *trial_path(HostTrial *trial, const char *name);

// "HOST:GUEST" for one of its folders.
const char *trial_mount(HostTrial *trial, const char *prefix, const char *name);

// False once it has failed.
bool trial_create(HostTrial *trial, const char *const *fs, const char *const *fetch,
                  const char *const *deny);
PRINTF_LIKE(3) bool trial_require(HostTrial *trial, bool holds, const char *format, ...);

// Lends the output, or null if the call failed.
const char *trial_call(HostTrial *trial, const char *export, const char *input);
const char *trial_fetch(HostTrial *trial, Site site, const char *path);

// A scratch file's contents; null if there is none.
const char *trial_read(HostTrial *trial, const char *name);
