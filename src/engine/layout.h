// What the rewriter adds to a module. Everything is appended, so the guest's indices keep their
// meaning, and a valid guest cannot name any of it.
#pragma once

#include "engine/outline.h"

enum { MEMORY_GUEST, MEMORY_ARENA, MEMORY_COVERAGE };

// The arena is the Extism kernel's memory. It opens with these, which the helpers read.
typedef struct {
    uint64_t input_offset, input_length;
} ArenaHeader;

enum { ARENA_START = 64 };

typedef enum {
    GLOBAL_BUDGET,  // picoseconds of work left; the guest traps once it is negative
    GLOBAL_STACK,   // bytes of call stack left; likewise
    GLOBAL_REFUSED, // whether a memory.grow has failed
    GLOBAL_EDGES,   // how many edges are traced
    GLOBAL_SITES,   // and how many comparisons
    ADDED_GLOBALS,
} AddedGlobal;

typedef enum {
    HELPER_GROW,
    HELPER_CHARGE_BYTES,
    HELPER_CHARGE_ELEMENTS,
    HELPER_LOG_COMPARISON,
    // These stand in for the kernel's imports of the same names.
    HELPER_STORE_U8,
    HELPER_STORE_U64,
    HELPER_LOAD_U8,
    HELPER_LOAD_U64,
    HELPER_INPUT_LOAD_U8,
    HELPER_INPUT_LOAD_U64,
    HELPERS,
} Helper;

static inline uint32_t added_global(const Outline *outline, AddedGlobal global) {
    return (uint32_t)outline->globals.count + global;
}

static inline uint32_t helper_function(const Outline *outline, Helper helper) {
    return (uint32_t)outline->functions.count + helper;
}

// Memories, globals, helpers and the start function are exported under these names.
static inline Label added_export_name(uint8_t kind, uint32_t index) {
    return label_printf("\x01proctor %d %u", kind, (unsigned)index);
}
