// One running copy of a module. It belongs to one thread at a time.
#pragma once

#include "engine/layout.h"
#include "engine/module.h"

typedef struct Instance Instance;

enum { MOST_HOST_VALUES = 16, MOST_FRAMES = 20 };

// Reads its arguments from `values` and leaves its result in the first. Returns false to stop the
// guest. 32-bit arguments are zero-extended.
typedef bool HostFunction(void *host, uint64_t *values);

typedef struct {
    HostFunction *call;
    void *host;
} Binding;

typedef struct {
    // Binds one import, or fails with the reason. `binding->host` comes pointing at `link_size`
    // bytes that last as long as the instance.
    bool (*resolve)(void *context, const Import *import, const char *signature, Binding *binding,
                    Error *error);
    void *context;
    size_t link_size;
    size_t memory_limit; // for linear memory, and again for the arena
} Host;

typedef enum {
    STOP_RETURNED,
    STOP_TRAPPED,
    STOP_OUT_OF_WORK,
    STOP_BY_HOST, // a host function returned false
} StopKind;

typedef struct {
    StopKind kind;
    uint64_t result;
    Label trap;
    uint32_t frames[MOST_FRAMES]; // functions, innermost first
    size_t frame_count;
    size_t offset; // of the trap within its function, as rewritten
    bool overflowed;
} Stop;

typedef struct {
    uint8_t *data;
    size_t size;
} Span;

// Runs none of the guest's code.
Instance *instance_new(Module *module, Tier tier, const Host *host, Error *error);
void instance_free(Instance *instance);

const Outline *instance_outline(const Instance *instance);

int64_t instance_added_global(Instance *instance, AddedGlobal global);

// Work left, in picoseconds. The guest stops soon after it goes negative.
int64_t instance_budget(Instance *instance);
void instance_set_budget(Instance *instance, int64_t budget);

// Calls an export, by its place in the outline. Null arguments are zeros.
void instance_call(Instance *instance, int export, const uint64_t *arguments, Stop *stop);

// Runs the start section, if there is one.
void instance_start(Instance *instance, Stop *stop);

// Whether a memory.grow has failed since this was last asked.
bool instance_take_refusal(Instance *instance);

// `memory` is one of layout.h's. Its address never changes.
Span instance_memory(Instance *instance, uint32_t memory);
bool instance_grow_to(Instance *instance, uint32_t memory, size_t size);

// What the guest's memory holds where it has not been written, once a checkpoint has put something
// other than the module's own data there.
typedef struct {
    uint64_t *names; // of each page; the instance frees it
    size_t count;
    size_t waste; // pages that restores have looked at for nothing since
} Backing;

Backing *instance_backing(Instance *instance);

// Globals that the outline marks as saved.
typedef struct {
    uint8_t bytes[16];
} GlobalValue;

GlobalValue instance_global(Instance *instance, uint32_t global);
void instance_set_global(Instance *instance, uint32_t global, GlobalValue bits);
