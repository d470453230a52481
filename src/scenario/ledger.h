// What expectations need to remember of a run's events. Zero is empty.
#pragma once

#include "arcade/abi.h"
#include "base/event.h"

typedef struct {
    Buffer posted, result; // arrays of Ranking
    Buffer log;            // the latest part of it
    bool overflowed;       // more was posted than is kept
    // Of the last step:
    uint64_t frames[MOST_SEATS + 1]; // by seat, then those for every seat
    bool has_frames;
    Buffer requests; // URLs, a line each
    size_t request_count;
} Ledger;

void ledger_read(Ledger *ledger, const Event *event);
void ledger_begin_step(Ledger *ledger);
bool ledger_failed(const Ledger *ledger);
void ledger_free(Ledger *ledger);
