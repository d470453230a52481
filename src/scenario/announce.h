// Tells a command's observer of progress and of finished reports, from any thread.
#pragma once

#include "scenario/report.h"

#include <pthread.h>

typedef struct {
    proctor_observer observer;
    pthread_mutex_t lock;
    size_t announced;
    int64_t last_progress;
} Announcer;

#define ANNOUNCER(observer)                                                                        \
    { observer, PTHREAD_MUTEX_INITIALIZER, 0, 0 }

// Puts the report in its place, and announces every report that no unfinished one comes before.
void announce_report(Announcer *announcer, Results *results, size_t index, Report *report);

// Dropped if another came a moment ago.
PRINTF_LIKE(2) void announce_progress(Announcer *announcer, const char *format, ...);
