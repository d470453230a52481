#include "engine/trace.h"

#include <stddef.h>

enum { LONGEST_SCAN = 128 };

static bool has_part(Bytes name, const char *const *parts, bool (*test)(Bytes, const char *)) {
    while (*parts && !test(name, *parts)) parts++;
    return *parts;
}

static bool contains(Bytes name, const char *part) { return bytes_contain(name, bytes_of(part)); }

// Go's linker turns the slashes of a package path into underscores; TinyGo keeps them.
static bool is_in_package(Bytes name, const char *package) {
    Bytes rest = bytes_after(name, strlen(package));
    return bytes_start_with(name, package) && rest.size &&
           (rest.data[0] == '.' || rest.data[0] == '/' ||
            (rest.data[0] == '_' && contains(rest, ".")));
}

bool is_library_function(Bytes name) {
    static const char *const go_packages[] = {
        "runtime", "internal", "type",  "go",         "bufio",    "bytes", "cmp",     "container",
        "context", "crypto",   "embed", "encoding",   "errors",   "flag",  "fmt",     "hash",
        "io",      "iter",     "log",   "maps",       "math",     "os",    "path",    "reflect",
        "regexp",  "slices",   "sort",  "strconv",    "strings",  "sync",  "syscall", "time",
        "unicode", "unique",   "weak",  "golang.org", "gopkg.in", NULL};
    static const char *const prefixes[] = {
        "core::",       "alloc::",       "std::", "_ZN4core",       "_ZN5alloc",  "_ZN3std",
        "_ZN8dlmalloc", "_ZN9hashbrown", "__",    "_rt0",           "wasm_",      "tinygo_",
        "dlmalloc",     "dlfree",        "rust_", "gcWriteBarrier", "interface:", NULL};
    static const char *const anywhere[] = {"shellcade/kit", "shellcade_kit", "extism", "$LT$core",
                                           "$LT$alloc",     "$LT$std",       NULL};
    while (name.size && strchr("(*<&", name.data[0])) name = bytes_after(name, 1);
    return has_part(name, go_packages, is_in_package) ||
           has_part(name, prefixes, bytes_start_with) || has_part(name, anywhere, contains);
}

typedef struct {
    Tracer *tracer;
    size_t count;
} Choice;

// A password is often checked by the runtime's own comparison.
static void choose(void *context, uint32_t function, Bytes name) {
    static const char *const comparers[] = {"memequal",    "memeq",   "memcmp",
                                            "stringEqual", "cmpbody", NULL};
    const Choice *choice = context;
    if (function < choice->count)
        choice->tracer->detailed[function] =
            !is_library_function(name) || has_part(name, comparers, contains);
}

void tracer_choose_functions(Tracer *tracer, const Outline *outline) {
    memset(tracer->detailed, true, outline->functions.count);
    outline_each_function_name(outline, choose, &(Choice){tracer, outline->functions.count});
}

LoopKind classify_loop(Reader code, size_t *end) {
    LoopKind kind = LOOP_SCANS;
    for (int count = 0, depth = 1; count < LONGEST_SCAN && !code.failed; count++) {
        uint32_t op = read_instruction(&code).op;
        if (op == OP_LOOP || op == OP_CALL || op == OP_CALL_INDIRECT) break;
        if (op == OP_I32_LOAD8_U || op == OP_I32_LOAD8_U - 1) kind = LOOP_SCANS_BYTES;
        depth += (op == OP_BLOCK || op == OP_IF) - (op == OP_END);
        if (!depth) return *end = code.at, kind;
    }
    return LOOP_ORDINARY;
}

void write_trace_locals(Buffer *out) { write_ops(out, 2, TYPE_I32, 2, TYPE_I64); }

static void write_mark(Buffer *out, size_t offset) {
    write_ops(out, OP_I32_CONST, 0, OP_I32_CONST, 1);
    write_access(out, OP_I32_STORE8, MEMORY_COVERAGE, (uint32_t)offset);
}

void write_function_mark(Buffer *out, uint32_t function) {
    write_mark(out, offsetof(Trace, functions) + function);
}
void write_edge_mark(Buffer *out, Tracer *tracer) {
    write_mark(out, offsetof(Trace, edges) + tracer->edges++ % TRACE_EDGES);
}

void write_comparison_log(Buffer *out, Tracer *tracer, const Outline *outline, uint32_t op,
                          bool constant, uint32_t locals) {
    bool wide = op >= OP_I64_EQ && op <= OP_I64_GE_U;
    if (!wide && !(op >= OP_I32_EQ && op <= OP_I32_GE_U)) return;
    uint32_t left = locals + 2 * wide, site = tracer->sites++ % TRACE_SITES;

    write_indexed(out, OP_LOCAL_SET, left + 1);
    write_indexed(out, OP_LOCAL_TEE, left);
    write_indexed(out, OP_LOCAL_GET, left + 1);
    write_ops(out, OP_I32_CONST, 0);
    write_access(out, OP_I32_LOAD8_U, MEMORY_COVERAGE, (uint32_t)offsetof(Trace, hits) + site);
    write_ops(out, OP_I32_CONST, HITS_LOGGED, OP_I32_LT_U, OP_IF, TYPE_NONE);
    write_signed(out, OP_I32_CONST,
                 site | (constant ? SITE_IS_CONSTANT : 0) |
                     (is_equality(op) ? SITE_IS_EQUALITY : 0));
    for (uint32_t local = left; local <= left + 1; local++) {
        write_indexed(out, OP_LOCAL_GET, local);
        if (!wide) write_ops(out, OP_I64_EXTEND_S);
    }
    write_indexed(out, OP_CALL, helper_function(outline, HELPER_LOG_COMPARISON));
    write_ops(out, OP_END);
}

static void write_field(Buffer *out, uint8_t store, size_t field) {
    write_access(out, store, MEMORY_COVERAGE, (uint32_t)(offsetof(Trace, log) + field));
}

static void write_site(Buffer *out) {
    write_ops(out, OP_LOCAL_GET, 0);
    write_signed(out, OP_I32_CONST, TRACE_SITES - 1);
    write_ops(out, OP_I32_AND);
}

static void write_hits(Buffer *out) {
    write_site(out);
    write_access(out, OP_I32_LOAD8_U, MEMORY_COVERAGE, offsetof(Trace, hits));
}

// Its parameters are the site and the two values; local 3 is the entry's offset.
void write_comparison_logger(Buffer *out) {
    write_site(out);
    write_hits(out);
    write_ops(out, OP_I32_CONST, 1, OP_I32_ADD);
    write_access(out, OP_I32_STORE8, MEMORY_COVERAGE, offsetof(Trace, hits));

    write_ops(out, OP_I32_CONST, 0);
    write_access(out, OP_I32_LOAD, MEMORY_COVERAGE, offsetof(Trace, logged));
    write_ops(out, OP_LOCAL_TEE, 3);
    write_signed(out, OP_I32_CONST, TRACE_LOG);
    write_ops(out, OP_I32_GE_U, OP_BR_IF, 0, OP_I32_CONST, 0, OP_LOCAL_GET, 3, OP_I32_CONST, 1,
              OP_I32_ADD);
    write_access(out, OP_I32_STORE, MEMORY_COVERAGE, offsetof(Trace, logged));

    write_ops(out, OP_LOCAL_GET, 3, OP_I32_CONST, sizeof(Comparison), OP_I32_MUL, OP_LOCAL_TEE, 3,
              OP_LOCAL_GET, 0);
    write_field(out, OP_I32_STORE, offsetof(Comparison, site));
    write_ops(out, OP_LOCAL_GET, 3);
    write_hits(out);
    write_field(out, OP_I32_STORE, offsetof(Comparison, hit));
    write_ops(out, OP_LOCAL_GET, 3, OP_LOCAL_GET, 1);
    write_field(out, OP_I64_STORE, offsetof(Comparison, left));
    write_ops(out, OP_LOCAL_GET, 3, OP_LOCAL_GET, 2);
    write_field(out, OP_I64_STORE, offsetof(Comparison, right));
}
