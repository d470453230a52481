#include "scenario/coverage.h"

Trace *runner_trace(const Runner *runner) {
    Instance *instance = lane_sandbox(runner->lanes[ROLE_GUEST])->instance;
    return instance && runner->options.tier == TIER_TRACED
               ? (Trace *)instance_memory(instance, MEMORY_COVERAGE).data
               : NULL;
}

void coverage_merge(Buffer *reached, Bytes flags) {
    for (size_t i = 0; i < MIN(reached->size, flags.size); i++) reached->data[i] |= flags.data[i];
    buffer_add(reached, bytes_after(flags, reached->size));
}

void coverage_collect(Buffer *reached, const Runner *runner) {
    const Trace *trace = runner_trace(runner);
    if (!trace) return;
    const Outline *outline = instance_outline(lane_sandbox(runner->lanes[ROLE_GUEST])->instance);
    coverage_merge(reached, bytes_at(trace->functions, outline->functions.count));
}

typedef struct {
    const Outline *outline;
    Bytes reached;
    size_t total;
    json_t *missed;
} Census;

static bool is_handshake(const Outline *outline, uint32_t function) {
    EACH(export, &outline->exports) {
        if (export->kind == EXTERN_FUNCTION && export->index == function &&
            (bytes_are(export->name, export_names[EXPORT_ABI]) ||
             bytes_are(export->name, export_names[EXPORT_META])))
            return true;
    }
    return false;
}

static void count(void *context, uint32_t function, Bytes name) {
    Census *census = context;
    const Outline *outline = census->outline;
    if (function < outline->imports.count || function >= outline->functions.count ||
        is_library_function(name))
        return;
    census->total++;
    if ((function < census->reached.size && census->reached.data[function]) ||
        is_handshake(outline, function))
        return;
    census->missed = json_then(census->missed, json_string(function_name_label(name).text));
}

json_t *coverage_describe(const Outline *outline, const char *name, Bytes reached, bool listing,
                          Buffer *notes) {
    Census census = {outline, reached, 0, json_array()};
    outline_each_function_name(outline, count, &census);
    size_t missed = json_array_size(census.missed);
    text_add_clean(notes, bytes_of(name));
    if (!census.total)
        buffer_put(notes,
                   ": no function names to report coverage by; build it with its name section\n");
    else
        buffer_printf(notes, ": reached %zu of its %zu named functions%s\n", census.total - missed,
                      census.total,
                      !missed   ? ""
                      : listing ? "; never reached:"
                                : "; --coverage lists the rest");
    for (size_t i = 0; listing && i < missed; i++)
        buffer_printf(notes, "  %s\n", json_string_value(json_array_get(census.missed, i)));
    return json_pack("{so sI sI so}", "module", json_text(bytes_of(name)), "functions",
                     (json_int_t)census.total, "reached", (json_int_t)(census.total - missed),
                     "never_reached", census.missed);
}
