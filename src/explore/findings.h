// One report for each distinct failure that a search meets.
#pragma once

#include "explore/trial.h"
#include "scenario/announce.h"

typedef struct {
    Verdict verdict;
    Status status;
    uint64_t site;
} Cause;

typedef struct {
    const proctor_explore_options *options;
    Results *results;
    Announcer announcer;
    Report *waivers;
    VECTOR(Cause) causes;
    int64_t shrinking; // real time
} Findings;

// Takes the report, which may be null after a failure.
bool findings_add_report(Findings *findings, Report *report, Error *error);

// Shrinks, saves and reports each of the trial's failures that is new. `so_far` tells how dear the
// game is to run. Verdicts that are not worth judging again are taken out of the setting.
bool findings_take(Findings *findings, Setting *setting, const Tally *so_far, Trial *trial,
                   Error *error);
