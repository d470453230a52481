// One guest and everything that it can touch. It emits logs, fetches and denials as events.
#pragma once

#include "base/duration.h"
#include "base/table.h"
#include "sandbox/entropy.h"
#include "sandbox/kernel.h"
#include "sandbox/outcome.h"
#include "sandbox/policy.h"

typedef struct HttpRequest HttpRequest;
typedef struct HttpReply HttpReply;
typedef struct Files Files;

#define USER_MODULE "extism:host/user"

#define DENIAL_COUNTER "plugin.permission_denied_total"

// The longest limit whose work still fits the guest's counter.
#define LONGEST_LIMIT (2400 * HOUR)

#define HOST_CALL(name) uint64_t name(Sandbox *sandbox, const uint64_t *arguments)

typedef struct {
    const char *name, *signature;
    int64_t work; // charged for every call
    HOST_CALL((*call));
} HostEntry;

typedef enum {
    CLOCK_FROZEN,  // a game's: it stands still during a call, and sleep returns at once
    CLOCK_VIRTUAL, // sleep moves it
    CLOCK_REAL,    // the machine's clock and entropy, and writes reach the real files
} ClockKind;

typedef struct {
    const char *name;
    Module *module;
} Library;

// Everything here is borrowed for the sandbox's life.
typedef struct {
    Module *module;
    Tier tier;
    const Library *libraries; // other modules that it imports from
    size_t library_count;
    size_t memory_limit, variable_limit, reply_limit;
    ClockKind clock;
    int64_t now, seed;
    const Policy *policy;
    const Table *config;
    const char *const *arguments, *const *environment; // null-terminated, or null
    Listener listener;

    void *owner;
    // Serves an import that the sandbox does not know; null if the owner does not either. An entry
    // with no signature fits any.
    const HostEntry *(*find_import)(void *owner, const Import *import);
    // Fills the reply, or stops the call.
    void (*fetch)(Sandbox *sandbox, const HttpRequest *request, HttpReply *reply);
} SandboxSetup;

typedef struct {
    Buffer tail;
    int64_t window_start;
    size_t window_bytes;
} GuestLog;

struct Sandbox {
    SandboxSetup setup;
    Pool pool;
    Instance *instance;   // the one that is running
    Instance **instances; // the libraries', then the module's
    bool initialised, exited;
    bool out_of_memory; // Proctor is, so nothing that followed can be trusted
    int64_t now;
    Entropy entropy;
    Kernel kernel;
    GuestLog log;
    Table variables, reply_headers;
    int reply_status;
    Files *files;
    uint64_t denials;

    // The call in progress, or the last.
    Outcome outcome;
    const Import *import; // the one being served
    int64_t unpaid, started;
    uint32_t clock_reads;
    bool stopping;
};

// Fills a zeroed sandbox, which must be closed even on failure. Runs none of the guest's code.
bool sandbox_open(Sandbox *sandbox, const SandboxSetup *setup, Error *error);

// Harmless on a closed sandbox.
void sandbox_close(Sandbox *sandbox);

// Calls an export, by its place in the outline. The start section and the language's initialiser
// run inside the first call, and count against its limit.
Outcome *sandbox_call(Sandbox *sandbox, int export, Bytes input, int64_t limit);

// Puts a fresh, uninitialised instance in the old one's place.
bool sandbox_renew(Sandbox *sandbox, Error *error);

// Puts another of this sandbox's instances, or null, in the running one's place, and gives that up.
Instance *sandbox_exchange(Sandbox *sandbox, Instance *instance);

// Copies what a game's sandbox holds outside the guest. False when out of memory.
bool sandbox_copy_host(Sandbox *to, const Sandbox *from);

// Moves all memory and globals into a fresh instance.
bool sandbox_transplant(Sandbox *sandbox, Error *error);
