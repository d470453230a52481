// One pass over a module before it is compiled; engine/layout.h lists what it adds. The start
// function is left for the host to call, once it has set a budget.
#pragma once

#include "engine/outline.h"

// The outline must be of a module that has passed validation.
bool rewrite_module(const Outline *outline, bool traced, Buffer *out, Error *error);

// The start function, or -1.
int64_t start_function(const Outline *outline);
