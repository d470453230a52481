// Durations in nanoseconds, spelt as Go spells them: "1m2.05s".
#pragma once

#include "base/text.h"

#define MICROSECOND INT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)

// Exact decimal arithmetic. Refuses a negative duration and one that overflows.
bool duration_parse(Bytes text, int64_t *duration);

// Reads back exactly.
Label duration_label(int64_t duration);

// To three significant figures.
Label duration_rounded(int64_t duration);

// The machine's monotonic clock, for measurements that decide nothing.
int64_t real_time(void);
