// A proctor.yaml beside a game, which waives verdicts with a reason each.
#pragma once

#include "scenario/report.h"

// Puts the reasons in the report. A folder with no such file waives nothing.
bool waivers_read(Report *report, const char *folder, Error *error);

// Fails the report for each waiver of a verdict that was judged and not breached.
void waivers_check_stale(Report *report, const char *folder);
