// A plugin in a scenario, where the network and its host functions are scripted.
#pragma once

#include "scenario/script.h"

// Starts the reason of a call that was stopped for want of a scripted answer.
#define UNSCRIPTED "no scripted reply is left for "

typedef struct {
    PluginBox box;
    const Plugin *plugin;
    const Script *script;
    Pool pool;
    bool *replied, *imported; // which of the script's answers have been used
    Buffer last_output, last_error;
    Buffer unscripted; // the first request that nothing answered
    bool closed;
} PluginRun;

// Fills a zeroed run, which must be closed even on failure.
bool plugin_run_open(PluginRun *run, const Plugin *plugin, const Script *script, Tier tier,
                     Listener listener, Error *error);
void plugin_run_close(PluginRun *run);

// Takes a primitive step, as runner_act does.
bool plugin_run_act(PluginRun *run, const Step *step, Error *error);

// Lists the scripted answers that nothing asked for, a line each.
void plugin_run_add_unused(const PluginRun *run, Buffer *out);
