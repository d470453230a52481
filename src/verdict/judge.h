// Reads one guest's events and applies the rules to them.
#pragma once

#include "arcade/game.h"
#include "verdict/finding.h"

// Totals over some stretch of a run. Work and latency are in nanoseconds.
typedef struct {
    uint64_t callbacks, frames, results, denials;
    int64_t work, worst_work, latency;
    size_t memory, peak_memory;
    uint32_t exit;
} Tally;

void tally_add(Tally *total, const Tally *more);

// What the rules remember between events; plain assignment copies it.
typedef struct {
    int64_t joined_at[MOST_SEATS]; // for the seats marked as waiting
    bool waiting[MOST_SEATS], unresent[MOST_SEATS + 1];
    int waiting_count, unresent_count;
} RuleMemory;

// Zero judges nothing.
typedef struct {
    VerdictSet enabled;
    VerdictSet breached; // marks the entries of `findings` in use; whoever collects them clears it
    Finding findings[VERDICTS];
    Tally tally;
    const char *callback; // the one that is running
    int seat;             // whose it is
    RuleMemory memory;
} Judge;

void judge_read(Judge *judge, const Event *event);

// Judges the handshake and the metadata.
void judge_game(Judge *judge, const Game *game);

// Drops the findings that have not been collected.
void judge_clear(Judge *judge);

// For the rules: records a breach and lends it, or gives null if it would be no news.
PRINTF_LIKE(4)
Finding *judge_breach(Judge *judge, Verdict verdict, Status status, const char *format, ...);

// The rules, each a reader of events.
void rule_outcome(Judge *judge, const Event *event);
void rule_frame_protocol(Judge *judge, const Event *event);
void rule_frame_on_join(Judge *judge, const Event *event);
void rule_cells(Judge *judge, const Event *event);
void rule_results(Judge *judge, const Event *event);

// Says how a call that was not clean ended: "trapped: unreachable".
void outcome_describe(Buffer *out, const Outcome *outcome);
