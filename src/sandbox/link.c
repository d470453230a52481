#include "sandbox/link.h"

#include "engine/helpers.h"
#include "engine/work.h"
#include "sandbox/host.h"

#define WASI_MODULE "wasi_snapshot_preview1"

// Touching the guest's budget costs more than most host functions do, so their work is batched.
#define MOST_UNPAID (200 * MICROSECOND * PICOSECONDS_PER_NANOSECOND)

typedef struct {
    Sandbox *sandbox;
    const Import *import;
    const HostEntry *entry; // or:
    size_t library;
    int export;
} Link;

typedef struct {
    Sandbox *sandbox;
    size_t which;
} Linker;

int64_t settle_work(Sandbox *sandbox) {
    int64_t budget = instance_budget(sandbox->instance) - sandbox->unpaid;
    if (sandbox->unpaid) instance_set_budget(sandbox->instance, budget);
    sandbox->unpaid = 0;
    return budget;
}

Module *linked_module(const Sandbox *sandbox, size_t which) {
    const SandboxSetup *setup = &sandbox->setup;
    return which < setup->library_count ? setup->libraries[which].module : setup->module;
}

void switch_instance(Sandbox *sandbox, Instance *next) {
    Kernel *kernel = &sandbox->kernel;
    if (next == sandbox->instance) return;
    if (!sandbox_require_memory(sandbox, instance_grow_to(next, MEMORY_ARENA, kernel->arena.size)))
        return;
    sandbox_charge(sandbox, (int64_t)kernel->position * WORK_BULK_BYTE);
    instance_set_budget(next, settle_work(sandbox));
    Span arena = instance_memory(next, MEMORY_ARENA);
    memcpy(arena.data, kernel->arena.data, kernel->position);
    memset(kernel->arena.data, 0, kernel->position);
    kernel->arena = arena;
    sandbox->instance = next;
}

bool note_stop(Sandbox *sandbox, size_t which, const Stop *stop) {
    Outcome *outcome = &sandbox->outcome;
    outcome->memory_refused |= instance_take_refusal(sandbox->instances[which]);
    if (stop->kind == STOP_RETURNED) return !sandbox->stopping;
    if (outcome->stop.kind == STOP_RETURNED) {
        outcome->stop = *stop;
        outcome->outline = module_outline(linked_module(sandbox, which));
    }
    if (stop->kind == STOP_OUT_OF_WORK)
        sandbox_stop(sandbox, ENDING_OVERRAN, "still running after %s",
                     duration_label(outcome->limit).text);
    else
        sandbox_stop(sandbox, ENDING_FAULTED, "%s", stop->trap.text);
    return false;
}

static bool call_entry(void *context, uint64_t *values) {
    const Link *link = context;
    Sandbox *sandbox = link->sandbox;
    sandbox->import = link->import;
    sandbox_charge(sandbox, link->entry->work);
    values[0] = link->entry->call(sandbox, values);
    return !sandbox->stopping && (sandbox->unpaid < MOST_UNPAID || settle_work(sandbox) >= 0);
}

static bool call_library(void *context, uint64_t *values) {
    const Link *link = context;
    Sandbox *sandbox = link->sandbox;
    Instance *caller = sandbox->instance;
    Stop stop;
    sandbox_charge(sandbox, WORK_KERNEL_CALL);
    switch_instance(sandbox, sandbox->instances[link->library]);
    if (sandbox->stopping) return false;
    instance_call(sandbox->instance, link->export, values, &stop);
    values[0] = stop.result;
    note_stop(sandbox, link->library, &stop);
    switch_instance(sandbox, caller);
    return !sandbox->stopping;
}

static const HostEntry *find_entry(const Sandbox *sandbox, const Import *import) {
    static const struct {
        const char *module;
        const HostEntry *entries;
    } tables[] = {
        {KERNEL_MODULE, kernel_entries},        {KERNEL_MODULE, environment_entries},
        {KERNEL_MODULE, http_entries},          {WASI_MODULE, wasi_entries},
        {WASI_MODULE, wasi_descriptor_entries}, {WASI_MODULE, wasi_path_entries},
    };
    for (size_t i = 0; i < COUNT(tables); i++) {
        if (!bytes_are(import->module, tables[i].module)) continue;
        const HostEntry *entry = host_entry_named(tables[i].entries, import->name);
        if (entry) return entry;
    }
    return sandbox->setup.find_import ? sandbox->setup.find_import(sandbox->setup.owner, import)
                                      : NULL;
}

// Says the signature of what it finds, or "" for nothing. A module sees only earlier libraries, so
// calls between them cannot cycle.
static Label find_in_libraries(const Linker *linker, Link *link) {
    const SandboxSetup *setup = &linker->sandbox->setup;
    for (link->library = 0; link->library < linker->which; link->library++) {
        if (!bytes_are(link->import->module, setup->libraries[link->library].name)) continue;
        const Outline *outline = module_outline(setup->libraries[link->library].module);
        link->export = outline_find_function(outline, link->import->name);
        if (link->export >= 0)
            return type_signature(
                outline_type_of(outline, outline->exports.items[link->export].index));
    }
    return (Label){""};
}

static bool resolve(void *context, const Import *import, const char *signature, Binding *binding,
                    Error *error) {
    const Linker *linker = context;
    Link *link = binding->host;
    *link = (Link){linker->sandbox, import, NULL, 0, 0};
    Label provided = find_in_libraries(linker, link);
    binding->call = *provided.text ? call_library : call_entry;
    if (!*provided.text) {
        link->entry = find_entry(linker->sandbox, import);
        if (!link->entry)
            return fail(error, "imports %s from %s, which the host does not provide",
                        text_label(import->name).text, text_label(import->module).text);
        provided = label_printf("%s", link->entry->signature ? link->entry->signature : signature);
    }
    return strcmp(provided.text, signature) == 0 ||
           fail(error, "imports %s as %s, but it is %s", text_label(import->name).text,
                signature_label(signature).text, signature_label(provided.text).text);
}

Instance *link_instance(Sandbox *sandbox, size_t which, Error *error) {
    Linker linker = {sandbox, which};
    Module *module = linked_module(sandbox, which);
    size_t needed = (size_t)module_outline(module)->initial_pages * WASM_PAGE;
    // A guest that starts over the cap is still made, so that its first call can say so.
    Host host = {resolve, &linker, sizeof(Link), MAX(needed, sandbox->setup.memory_limit)};
    return instance_new(module, sandbox->setup.tier, &host, error);
}
