// Goldens and ratchet rows whose scenario is gone, and rows that are new since a commit.
#pragma once

#include "scenario/report.h"

// Adds a failed report for each. Only those of the options' shard and filters are looked at.
bool strays_check(Results *results, const char *folder, const proctor_test_options *options,
                  Error *error);

// Whether the options' shard and filters take a scenario of this name and path.
bool is_selected(const proctor_test_options *options, const char *name, const char *path);
bool matches_filters(const proctor_test_options *options, const char *name, const char *path);
