// Records a run as JSON that the HTML report and the asciicast play back. However long the run, it
// keeps a bounded number of moments: evenly thinned ones, and then the last few in full.
#pragma once

#include "base/json.h"
#include "scenario/runner.h"

enum { TIMELINE_SEATS = 8, TIMELINE_SPREAD = 400, TIMELINE_TAIL = 100 };

typedef struct {
    int64_t time, step, work;
    uint64_t callbacks; // that it stands for
    size_t memory;
    int line;
    Frame *screens[TIMELINE_SEATS];
    Buffer events;    // a line each
    uint64_t omitted; // events that did not fit
} Moment;

// Zero, with `runner` set before the first event.
typedef struct {
    const Runner *runner;
    VECTOR(Moment) spread, tail;
    uint64_t stride; // the callbacks that a moment of `spread` stands for, less one
    Moment current;
    int seats[TIMELINE_SEATS]; // whose screens are kept: the first to have any
    size_t seat_count;
    bool failed;
} Timeline;

// A listener, whose context is the timeline.
void timeline_read(void *context, const Event *event);

// Writes {limits, seats, rows, moments}. A moment's screens are lists of places in `rows`.
void timeline_finish(Timeline *timeline, Buffer *out);
void timeline_free(Timeline *timeline);

// Runs the script just to record it.
void timeline_record(Subject subject, const Script *script, RunOptions options, Buffer *out);

// A row as runs of cells: [[text, columns, foreground, background, style], ...].
json_t *row_to_json(const Frame *frame, int row);
