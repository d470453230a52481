// A guest's bytes, and the native code made from them on demand. Safe to share between threads.
#pragma once

#include "base/hash.h"
#include "engine/outline.h"

#define MODULE_SIZE_LIMIT (128 * MIB)

typedef struct Module Module;

// A guest behaves and counts the same at every tier.
typedef enum {
    TIER_BASELINE,  // quick to compile; optimised code is used instead if it is at hand
    TIER_OPTIMISED, // quick to run
    TIER_TRACED,    // optimised, and records coverage as engine/trace.h lays out
    TIERS,
} Tier;

// Takes the buffer's contents, even on failure.
Module *module_new(Buffer *wasm, Error *error);
void module_free(Module *module);

const Outline *module_outline(const Module *module);
const Digest *module_digest(const Module *module);

// Loads or compiles the code for a tier now, instead of at its first use.
bool module_prepare(Module *module, Tier tier, Error *error);
