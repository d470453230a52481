// An Extism plugin: a module, or a manifest of modules with settings.
#pragma once

#include "sandbox/sandbox.h"

// Each may be UNSET.
typedef struct {
    int64_t deadline, shutdown, memory;
} Limits;

#define NO_LIMITS ((Limits){UNSET, UNSET, UNSET})
#define PLUGIN_DEADLINE (30 * SECOND)
#define PLUGIN_MEMORY (256 * MIB)

typedef struct proctor_plugin Plugin;

// Read-only once loaded, so threads may share it.
struct proctor_plugin {
    Pool pool;
    const char *path;
    const char *main_path; // of a module given beside the manifest, or null
    Module *module;
    VECTOR(Library) libraries;
    Policy policy;
    Table config;
    Limits limits;
    int64_t variable_limit, reply_limit;
};

// A sandbox with the settings that it borrows.
typedef struct {
    Sandbox sandbox;
    Policy policy;
    Table config;
    int64_t deadline;
} PluginBox;

// Fills a zeroed box, which must be closed even on failure. The policy and config in `setup` add to
// the manifest's, and `limits` override it.
bool plugin_open(PluginBox *box, const Plugin *plugin, SandboxSetup setup, Limits limits,
                 Error *error);
void plugin_close(PluginBox *box);

// The export's place; or -1, with an error that lists what there is.
int plugin_find_export(const Plugin *plugin, Bytes name, Error *error);

// Calls, and emits the call, its output and its return.
const Outcome *plugin_call(PluginBox *box, int export, const char *name, Bytes input, int64_t limit,
                           bool shutting_down);
