// Which of a module's own named functions a traced run reached.
#pragma once

#include "base/json.h"
#include "engine/trace.h"
#include "scenario/runner.h"

// Null unless the guest is at TIER_TRACED and has an instance.
Trace *runner_trace(const Runner *runner);

// Merges a flag for each function into `reached`.
void coverage_merge(Buffer *reached, Bytes flags);

// The same for what the runner's present instance has reached, if it is traced.
void coverage_collect(Buffer *reached, const Runner *runner);

// Adds a line to `notes`, and with `listing` one more for each function that was never reached.
// Returns the same as JSON.
json_t *coverage_describe(const Outline *outline, const char *name, Bytes reached, bool listing,
                          Buffer *notes);
