// Exact copies of a play's recent past, so that going back need not replay it from the start.
#pragma once

#include "scenario/fork.h"

enum { MOST_BOOKMARKS = 16 };

typedef struct {
    Fork *fork;
    size_t steps, shots;
    int64_t time, advanced; // the second is how much of the last step, an advance, had run
    Tally total;
    Buffer log;
} Bookmark;

// Zero is empty. Free it before its runner.
typedef struct {
    Lineage *lineage;
    Spares spares;
    Bookmark kept[MOST_BOOKMARKS]; // oldest first
    size_t count;
} Bookmarks;

// The runner must have run nothing. False when out of memory.
bool bookmarks_open(Bookmarks *bookmarks, Runner *runner);
void bookmarks_free(Bookmarks *bookmarks);

// Call after a heartbeat; now and then it keeps one. Failing to costs only speed.
void bookmarks_offer(Bookmarks *bookmarks, Runner *runner, const Buffer *log);

// Forgets those past the end of a shortened script. False if none is left.
bool bookmarks_trim(Bookmarks *bookmarks, const Script *script);

// Takes the runner and its log back to the latest one, and then on to the end of the script.
bool bookmarks_resume(Bookmarks *bookmarks, Runner *runner, Buffer *log, Error *error);
