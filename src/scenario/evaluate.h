// One pass over an expectation, shared by the files that check its parts.
#pragma once

#include "scenario/expectation.h"
#include "scenario/runner.h"

typedef struct {
    Runner *runner;
    const Expectation *wanted;
    int seat;
    Buffer *why; // may be null
    bool holds;
} Evaluation;

// Notes that something does not hold. If the reason is wanted, starts its line with "KEY: wanted "
// and lends the buffer.
Buffer *mismatch(Evaluation *evaluation, const char *key);

void compare_number(Evaluation *evaluation, const char *key, int64_t wanted, int64_t actual);

// Null data is an absent value.
void compare_bytes(Evaluation *evaluation, const char *key, Bytes wanted, Bytes actual);

// Checks text, not_text and matches against `text`, which is called `what`.
void evaluate_text(Evaluation *evaluation, Bytes text, const char *what);

void evaluate_room(Evaluation *evaluation);
void evaluate_plugin(Evaluation *evaluation);
