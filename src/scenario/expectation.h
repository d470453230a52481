// What an `expect` or `until` step asks. Numbers are UNSET, and lists not given, unless asked for.
#pragma once

#include "scenario/script.h"
#include "verdict/finding.h"

typedef struct {
    int64_t row, column;
    Bytes at, rune;
    int64_t foreground, background;
    int64_t styles[4];
    int64_t wide;
} CellExpectation;

typedef struct {
    int64_t seat, metric, rank, status;
} RankingExpectation;

typedef struct {
    int64_t count; // or:
    List urls;
} RequestsExpectation;

struct Expectation {
    int64_t seat, row, within;
    List text, not_text, matches, log; // of Bytes
    List cells, posted, result;
    List stored, files; // of Pair
    int64_t ended, input_context, frames, credits;
    Bytes output, error;
    const Node *json;
    int64_t exit, denied;
    const RequestsExpectation *requests;
    int64_t elapsed, work, memory;
    List faults; // of int64_t: a verdict, or VERDICTS for none
};

extern const Field expectation_fields[];
extern const ValueKind value_expectation;

// Whether `text` matches a pattern that was checked as it was read. Sets `gave_up` if it is too
// costly to tell.
bool pattern_matches(Bytes pattern, Bytes text, bool *gave_up);
