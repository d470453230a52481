// How one call into a guest went.
#pragma once

#include "base/event.h"
#include "engine/instance.h"

typedef enum {
    ENDING_RETURNED,
    ENDING_FAULTED,    // a trap, or a host function refused its arguments
    ENDING_EXITED,     // proc_exit
    ENDING_OVERRAN,    // its own work or sleep reached the limit
    ENDING_WAITED_OUT, // a service kept it waiting until the limit
    ENDING_DENIED,     // the policy refused a fetch
} Ending;

struct Outcome {
    Ending ending;
    uint32_t exit;
    int64_t limit, work, waited, latency; // nanoseconds; only latency is real time
    size_t memory, memory_limit;
    bool memory_refused; // in this call or an earlier one
    bool shutting_down;  // its limit was the shutdown budget
    char reason[320];    // unless it returned; safe to show
    Bytes output, error; // these, and the log, last until the next call
    Bytes log;           // the tail of all that the guest has written
    const Outline *outline;
    Stop stop;
};

static inline bool outcome_is_clean(const Outcome *outcome) {
    return outcome->ending == ENDING_RETURNED && !outcome->exit && !outcome->error.size;
}
