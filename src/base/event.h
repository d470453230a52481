// Everything that a guest is asked and does, as a stream. Verdicts, expectations, hash chains and
// reports read these and nothing else. An event's pointers last only while it is being read.
#pragma once

#include "base/bytes.h"

typedef struct Frame Frame;
typedef struct Outcome Outcome;

enum { NO_SEAT = -1, EVERY_SEAT = -2 };

// Pinned chains hold these numbers, so a new kind goes at the end.
typedef enum {
    EVENT_CALL,          // name: the export; number: the clock; value: its own input
    EVENT_RETURN,        // name: the export; number: the clock; outcome
    EVENT_FRAME,         // frame; value: the delta as sent; number: its slot
    EVENT_DROPPED,       // problem: why it is malformed, or null if stale; number: its slot
    EVENT_INPUT_CONTEXT, // number
    EVENT_POST,          // value: an array of Ranking; or problem
    EVENT_END,           // the same
    EVENT_STORE,         // key, value; name: the merge rule
    EVENT_LOAD,          // key
    EVENT_DELETE,        // key
    EVENT_CREDITS,       // name: wager or settle; number: the amount
    EVENT_LOG,           // name: the level or stream; value; number: whether it is a whole line
    EVENT_HIBERNATE,     // nothing more
    EVENT_OUTPUT,        // plugins; value: the output; key: the error text; number: the exit code
    EVENT_FETCH,         // name: the method; key: the URL; value: the body
    EVENT_DENIED,        // name: the capability; key: what was asked; value: a rule to allow it
    EVENT_IMPORT,        // key: a scripted host function; value: its arguments
} EventKind;

typedef struct {
    EventKind kind;
    int seat;
    int64_t number;
    const char *name, *problem;
    Bytes key, value;
    Frame *frame;
    const Outcome *outcome;
} Event;

// A null `read` drops the events.
typedef struct {
    void (*read)(void *context, const Event *event);
    void *context;
} Listener;

static inline void emit(const Listener *listener, Event event) {
    if (listener->read) listener->read(listener->context, &event);
}
