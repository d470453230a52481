// Rewrites a function so that it counts its own work and call stack.
#pragma once

#include "engine/dispatch.h"
#include "engine/trace.h"

typedef struct MeterBlock MeterBlock;

typedef struct {
    const Outline *outline;
    const uint32_t *result_types; // for each type with several results, one that has only those
    const uint32_t *callees;      // for each import, the function to call in its place
    Tracer tracer;
    Dispatch dispatch;
    Buffer code;
    VECTOR(MeterBlock) blocks;
} Meter;

// `body` is valid. Returns false if it has an instruction outside WebAssembly 2.0; running out of
// memory fails `out`.
bool meter_function(Meter *meter, uint32_t function, Bytes body, Buffer *out);
void meter_free(Meter *meter);
