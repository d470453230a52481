#include "check/trend.h"

// Enough samples in a row to call a slope a trend.
enum { RUN = 4 };

typedef struct {
    size_t steps, first, last, longest_gap;
} Growth;

static Growth growth_of(const Sample *samples, size_t count) {
    Growth growth = {0};
    for (size_t i = 1; i < count; i++) {
        if (samples[i].size == samples[i - 1].size) continue;
        growth.longest_gap = MAX(growth.longest_gap, i - growth.last);
        if (!growth.steps++) growth.first = i;
        growth.last = i;
    }
    return growth;
}

// An allocator that doubles its heap doubles the wait for the next step too.
static bool next_step_is_due(Growth growth, size_t count) {
    return growth.steps && count - 1 - growth.last <= growth.longest_gap * 5 / 2;
}

// A leak shows inside the heap long before the heap has to grow.
static bool is_filling(const Sample *samples, size_t count, size_t remaining) {
    const Sample *last = &samples[count - 1];
    for (const Sample *sample = last - RUN + 1; sample <= last; sample++)
        if (sample->used <= sample[-1].used) return false;
    return (last->used - last[-RUN].used) / RUN * (int64_t)remaining >= last->size - last->used;
}

bool memory_is_climbing(const Sample *samples, size_t count, size_t remaining) {
    return count <= RUN || next_step_is_due(growth_of(samples, count), count) ||
           is_filling(samples, count, remaining);
}

// Projects the latest rise, and the rise in that rise, to the end.
bool work_is_climbing(const Sample *samples, size_t count, size_t remaining, int64_t deadline) {
    if (count <= RUN) return true;
    const Sample *last = &samples[count - 1];
    int64_t least = INT64_MAX, bend = INT64_MAX, ahead = (int64_t)remaining;
    for (const Sample *sample = last - RUN + 1; sample <= last; sample++) {
        int64_t rise = sample->work - sample[-1].work;
        least = MIN(least, rise);
        if (sample > last - RUN + 1) bend = MIN(bend, rise - (sample[-1].work - sample[-2].work));
    }
    int64_t projected =
        saturating_add(saturating_multiply(least, ahead),
                       saturating_multiply(MAX(bend, 0), saturating_multiply(ahead, ahead) / 2));
    return least > 0 && projected >= deadline / 2 - last->work;
}

int64_t samples_until_cap(const Sample *samples, size_t count, int64_t cap) {
    Growth growth = growth_of(samples, count);
    if (growth.steps < 3 || !next_step_is_due(growth, count)) return -1;
    int64_t grown = samples[growth.last].size - samples[growth.first].size;
    return saturating_multiply(cap - samples[growth.last].size,
                               (int64_t)(growth.last - growth.first)) /
           grown;
}
