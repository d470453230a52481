// What a module at TIER_TRACED records in its coverage memory, and the code that makes it do so.
// Only the game's own functions are traced in detail; a language's runtime would be noise.
#pragma once

#include "engine/layout.h"

enum { TRACE_EDGES = 1 << 16, TRACE_SITES = 1 << 14, TRACE_LOG = 2048, HITS_LOGGED = 16 };
enum { SITE_IS_CONSTANT = TRACE_SITES, SITE_IS_EQUALITY = 2 * TRACE_SITES };

typedef struct {
    uint32_t site; // with the flags above
    uint32_t hit;  // how many times it had already been logged
    int64_t left, right;
} Comparison;

typedef struct {
    uint32_t logged;
    uint8_t hits[TRACE_SITES]; // a site is logged until this reaches HITS_LOGGED
    Comparison log[TRACE_LOG];
    uint8_t edges[TRACE_EDGES]; // 1 once reached
    uint8_t functions[];        // likewise
} Trace;

typedef struct {
    bool *detailed; // for each function; null unless tracing
    uint32_t edges, sites;
} Tracer;

enum { TRACE_LOCAL_GROUPS = 2 };

// Whether the name is of a language's runtime or of an SDK, not of the game itself.
bool is_library_function(Bytes name);

// Fills `detailed`.
void tracer_choose_functions(Tracer *tracer, const Outline *outline);

// A small loop with no call is scanning a buffer, where tracing costs most and tells least. Only if
// it reads bytes, as a string comparison does, are its tests of equality logged.
typedef enum { LOOP_ORDINARY, LOOP_SCANS_BYTES, LOOP_SCANS } LoopKind;

// `code` is just past a `loop`. Sets `end` to where that ends, unless it is ordinary.
LoopKind classify_loop(Reader code, size_t *end);

static inline bool is_equality(uint32_t op) {
    return op == OP_I32_EQ || op == OP_I32_NE || op == OP_I64_EQ || op == OP_I64_NE;
}

void write_trace_locals(Buffer *out);
void write_function_mark(Buffer *out, uint32_t function);
void write_edge_mark(Buffer *out, Tracer *tracer);

// If `op` compares integers, logs the two on the stack. `locals` is the first of the added ones.
void write_comparison_log(Buffer *out, Tracer *tracer, const Outline *outline, uint32_t op,
                          bool constant, uint32_t locals);

// The body of HELPER_LOG_COMPARISON.
void write_comparison_logger(Buffer *out);
