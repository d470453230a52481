// One scenario file under `test`.
#pragma once

#include "scenario/report.h"

// The path of the module that the script is to run on. `fallback` is --game, and may be null.
const char *script_module_path(Pool *pool, const Script *script, const char *fallback);

// Loads what the script is for, at the tier given; the other of the two is null. Null for both on
// failure.
Subject subject_load(const char *path, bool is_plugin, Tier tier, Error *error);
void subject_free(Subject subject);
Module *subject_module(Subject subject);

// The verdicts by which a scenario is judged.
VerdictSet scenario_verdicts(const Script *script);

// Runs the file and checks or updates its goldens.
void case_run(Report *report, Subject subject, Tier tier, const proctor_test_options *options);
