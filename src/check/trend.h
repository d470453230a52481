// Decides, from samples at even intervals, whether a soak has more to show.
#pragma once

#include "base/bytes.h"

typedef struct {
    int64_t size; // of linear memory
    int64_t used; // how much of that is not zero
    int64_t work; // for each callback, on average
} Sample;

// Whether it is worth going on for up to `remaining` more samples.
bool memory_is_climbing(const Sample *samples, size_t count, size_t remaining);
bool work_is_climbing(const Sample *samples, size_t count, size_t remaining, int64_t deadline);

// How many more samples until memory reaches `cap`, if it is still growing; else -1.
int64_t samples_until_cap(const Sample *samples, size_t count, int64_t cap);
