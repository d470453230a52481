// Makes a failing script as short and plain as it can while it fails in the same way: the same
// verdict, at the same site.
#pragma once

#include "scenario/runner.h"

typedef struct {
    const Game *game;
    Tier tier;
    int64_t budget;            // in callbacks; what is spent is the same on every machine
    bool (*should_stop)(void); // may be null
} Shrinking;

// `script` has only steps that act, none of them refused, and led to `finding`. Both are replaced
// by better ones if any are found. False when out of memory.
bool shrink(Shrinking job, Script *script, Finding *finding, Error *error);

// The options under which a finding of that verdict shows again.
RunOptions options_to_reproduce(Verdict verdict, Tier tier);

// Runs the script; if it breaches as `target` did, puts the new finding in `found`.
bool reproduces(Shrinking *job, const Script *script, const Finding *target, Finding *found);
