// Noticing that a suite's files have changed.
#pragma once

#include "scenario/report.h"

// Notes a file, or a folder and what is directly in it, as it is now. Call before reading it.
void results_watch(Results *results, const char *path);
