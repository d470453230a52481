#include "sandbox/sandbox.h"

#include "engine/image.h"
#include "engine/work.h"
#include "sandbox/files.h"
#include "sandbox/host.h"
#include "sandbox/link.h"

#include <stdlib.h>

enum { START_SECTION = -1 };

static size_t main_place(const Sandbox *sandbox) { return sandbox->setup.library_count; }

static void free_instances(Sandbox *sandbox) {
    for (size_t i = 0; sandbox->instances && i <= main_place(sandbox); i++) {
        instance_free(sandbox->instances[i]);
        sandbox->instances[i] = NULL;
    }
    sandbox->instance = NULL;
}

bool sandbox_renew(Sandbox *sandbox, Error *error) {
    free_instances(sandbox);
    for (size_t i = 0; i <= main_place(sandbox); i++)
        if (!(sandbox->instances[i] = link_instance(sandbox, i, error))) return false;
    sandbox->instance = sandbox->instances[main_place(sandbox)];
    sandbox->initialised = sandbox->exited = false;
    sandbox->kernel.capacity = WASM_PAGE;
    kernel_reset(sandbox);
    return true;
}

bool sandbox_transplant(Sandbox *sandbox, Error *error) {
    for (size_t i = 0; i <= main_place(sandbox); i++) {
        Instance *fresh = link_instance(sandbox, i, error);
        if (!fresh) return false;
        bool copied = instance_copy(fresh, sandbox->instances[i]);
        instance_free(sandbox->instances[i]);
        sandbox->instances[i] = fresh;
        if (!copied) return fail_memory(error);
    }
    sandbox->instance = sandbox->instances[main_place(sandbox)];
    kernel_reset(sandbox);
    return true;
}

Instance *sandbox_exchange(Sandbox *sandbox, Instance *instance) {
    Instance *old = sandbox->instance;
    kernel_reset(sandbox);
    sandbox->instance = sandbox->instances[main_place(sandbox)] = instance;
    return old;
}

bool sandbox_copy_host(Sandbox *to, const Sandbox *from) {
    to->exited = from->exited;
    to->now = from->now;
    to->entropy = from->entropy;
    to->kernel.capacity = from->kernel.capacity;
    to->outcome.memory_refused = from->outcome.memory_refused;
    to->log = (GuestLog){to->log.tail, from->log.window_start, from->log.window_bytes};
    to->log.tail.size = 0;
    buffer_add(&to->log.tail, buffer_bytes(&from->log.tail));
    return !to->log.tail.failed;
}

bool sandbox_open(Sandbox *sandbox, const SandboxSetup *setup, Error *error) {
    static const Policy nothing;
    sandbox->setup = *setup;
    if (!setup->policy) sandbox->setup.policy = &nothing;
    sandbox->now = sandbox->log.window_start = setup->now;
    entropy_seed(&sandbox->entropy, setup->seed);
    sandbox->instances = pool_new(&sandbox->pool, Instance *, setup->library_count + 1);
    if (!sandbox->instances) return fail_memory(error);
    sandbox->files =
        files_open(sandbox->setup.policy, setup->clock != CLOCK_REAL, setup->now, error);
    return sandbox->files && sandbox_renew(sandbox, error);
}

void sandbox_close(Sandbox *sandbox) {
    free_instances(sandbox);
    files_close(sandbox->files);
    free(sandbox->kernel.blocks.items);
    buffer_free(&sandbox->log.tail);
    table_free(&sandbox->variables);
    table_free(&sandbox->reply_headers);
    pool_free(&sandbox->pool);
    *sandbox = (Sandbox){.denials = sandbox->denials};
}

static bool run(Sandbox *sandbox, size_t which, int export) {
    Stop stop;
    switch_instance(sandbox, sandbox->instances[which]);
    if (sandbox->stopping) return false;
    if (export == START_SECTION)
        instance_start(sandbox->instance, &stop);
    else
        instance_call(sandbox->instance, export, NULL, &stop);
    if (!note_stop(sandbox, which, &stop)) return false;
    sandbox->outcome.exit = (uint32_t)stop.result;
    return true;
}

static int find_initialiser(const Outline *outline, const char *name) {
    int export = outline_find_function(outline, bytes_of(name));
    if (export < 0) return -1;
    return outline_type_of(outline, outline->exports.items[export].index)->parameters.size ? -1
                                                                                           : export;
}

// Extism's order: a reactor's initialiser or else a command's constructors, then Haskell's runtime.
static bool initialise(Sandbox *sandbox, size_t which, bool by_itself) {
    const Outline *outline = module_outline(linked_module(sandbox, which));
    int haskell = outline_find_function(outline, bytes_of("hs_init"));
    int first = find_initialiser(outline, "_initialize");
    if (first < 0 && haskell < 0) first = find_initialiser(outline, "__wasm_call_ctors");
    if (!run(sandbox, which, START_SECTION)) return false;
    return by_itself || ((first < 0 || run(sandbox, which, first)) &&
                         (haskell < 0 || run(sandbox, which, haskell)));
}

static void enter(Sandbox *sandbox, int export, Bytes input) {
    Bytes name = module_outline(sandbox->setup.module)->exports.items[export].name;
    bool is_entry_point = bytes_are(name, "_start") || bytes_are(name, "_initialize");
    if (sandbox->exited)
        sandbox_stop(sandbox, ENDING_FAULTED, "the guest exited in an earlier call");
    size_t memory = instance_memory(sandbox->instance, MEMORY_GUEST).size;
    if (memory > sandbox->setup.memory_limit) {
        sandbox->outcome.memory_refused = true;
        sandbox_stop(sandbox, ENDING_FAULTED, "it starts with %s of memory",
                     size_label(memory).text);
    }
    if (!kernel_set_input(sandbox, input))
        sandbox_stop(sandbox, ENDING_FAULTED, "an input of %s does not fit in memory",
                     size_label(input.size).text);
    for (size_t i = 0; !sandbox->initialised && i <= main_place(sandbox); i++)
        if (!initialise(sandbox, i, is_entry_point && i == main_place(sandbox))) return;
    sandbox->initialised = true;
    run(sandbox, main_place(sandbox), export);
}

static void account(Sandbox *sandbox, int64_t budget) {
    Outcome *outcome = &sandbox->outcome;
    int64_t left = settle_work(sandbox);
    if (left < 0) note_stop(sandbox, main_place(sandbox), &(Stop){.kind = STOP_OUT_OF_WORK});
    bool cut_off = outcome->ending == ENDING_OVERRAN || outcome->ending == ENDING_WAITED_OUT;
    int64_t spent = cut_off ? outcome->limit : (budget - left) / PICOSECONDS_PER_NANOSECOND;
    outcome->work = MAX(spent - outcome->waited, 0);
    sandbox->now = saturating_add(sandbox->started, cut_off ? outcome->limit : outcome->waited);
    if (outcome->ending != ENDING_RETURNED && outcome->ending != ENDING_EXITED) outcome->exit = 1;
}

Outcome *sandbox_call(Sandbox *sandbox, int export, Bytes input, int64_t limit) {
    Outcome *outcome = &sandbox->outcome;
    *outcome = (Outcome){.limit = limit,
                         .memory_limit = sandbox->setup.memory_limit,
                         .memory_refused = outcome->memory_refused};
    sandbox->stopping = false;
    sandbox->started = sandbox->now;
    sandbox->unpaid = sandbox->clock_reads = 0;
    int64_t budget = MIN(limit, LONGEST_LIMIT) * PICOSECONDS_PER_NANOSECOND - 1,
            began = real_time();
    instance_set_budget(sandbox->instance, budget);
    kernel_reset(sandbox);
    if (budget >= 0) enter(sandbox, export, input);
    switch_instance(sandbox, sandbox->instances[main_place(sandbox)]);
    account(sandbox, budget);

    outcome->latency = real_time() - began;
    outcome->memory = instance_memory(sandbox->instance, MEMORY_GUEST).size;
    outcome->log = buffer_bytes(&sandbox->log.tail);
    if (outcome->ending == ENDING_RETURNED || outcome->ending == ENDING_EXITED) {
        outcome->output = kernel_output(sandbox);
        if (sandbox->kernel.error) outcome->error = kernel_read(sandbox, sandbox->kernel.error);
    }
    return outcome;
}
