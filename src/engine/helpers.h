// The functions that the rewriter adds. Guests move every frame through the kernel eight bytes a
// call, so those calls stay inside wasm.
#pragma once

#include "engine/layout.h"

#define KERNEL_MODULE "extism:host/env"

// The helper that stands in for an import, or HELPERS.
Helper helper_for_import(const Outline *outline, uint32_t import);

const char *helper_signature(Helper helper);
void write_helper_body(Buffer *out, const Outline *outline, Helper helper, bool traced);

// Traps if the i64 on the stack is negative.
void write_stop_if_negative(Buffer *out);

// Subtracts a constant from one of the added globals.
void write_spend(Buffer *out, const Outline *outline, AddedGlobal global, int64_t amount);
