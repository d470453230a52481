// What a guest did, boiled down so that two runs can be compared and their difference told.
#pragma once

#include "verdict/finding.h"

enum { EFFECTS_KEPT = 128 };

typedef struct {
    uint64_t hash;
    EventKind kind;
    int seat;
    Label label; // only for the rarer kinds; see effect_label
} Effect;

// Zero has seen nothing.
typedef struct {
    uint64_t hash, log_hash; // the second is of the events that players never see
    size_t count;
    Effect kept[EFFECTS_KEPT]; // the first ones
} Effects;

static inline void effects_reset(Effects *effects) {
    effects->hash = effects->log_hash = effects->count = 0;
}

void effects_read(Effects *effects, const Event *event);

// The first effect of each that differs, or null where there is none to show.
void effects_first_difference(const Effects *a, const Effects *b, const Effect *pair[static 2]);
Label effect_label(const Effect *effect);

// Whether the event belongs in a hash chain. Costs, reads and deltas that were only resent
// do not: a rebuild that behaves the same keeps its chain.
static inline bool event_is_chained(const Event *event) {
    return event->kind != EVENT_DROPPED && event->kind != EVENT_LOAD;
}

// The same on every machine and in every release, since pinned chains are made of these.
uint64_t event_hash(const Event *event);

// One line, safe to show.
void event_describe(Buffer *out, const Event *event);
