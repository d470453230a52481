// What counts as new to the search: an edge of the game's code, a comparison that came closer than
// ever, or a glyph in a place where it has not been.
#pragma once

#include "engine/trace.h"
#include "scenario/runner.h"

// From the most to the least telling.
typedef enum {
    NEW_CODE,
    NEW_MATCH,    // one more typed rune was the one wanted
    NEW_DISTANCE, // a comparison came closer
    NEW_SCREEN,   // a glyph is where it has never been
    NOVELTY_KINDS
} NoveltyKind;

enum { FEATURE_BITS = 1 << 23, GOALS = 1 << 18, MOST_HINTS = 24, RUN_FEATURES = 4096, STREAKS = 4 };

typedef enum { BELOW, LEVEL, ABOVE, SIDES } Side;

typedef struct {
    NoveltyKind kind;
    uint32_t key;
    // For a distance:
    uint32_t site;
    Side side;
    uint64_t gap;
} Feature;

typedef VECTOR(Feature) Features;

typedef VECTOR(uint32_t) Edges;

// All that the search has seen. Runs only read it; it changes between rounds.
typedef struct {
    uint32_t visits[TRACE_EDGES]; // how many trials have reached each edge
    uint8_t seen[FEATURE_BITS / 8];
    // Each side has its own record: a counter that has gone past its mark cannot come back.
    uint8_t closest[GOALS][SIDES];
    size_t edge_count;
} Knowledge;

// Returns whether the feature was still new.
bool knowledge_add(Knowledge *knowledge, Feature feature);
// Whether a distance is still the closest, of a comparison that has yet to go both ways.
bool knowledge_is_frontier(const Knowledge *knowledge, Feature distance);

// A rune that the game compared another with, and so may be waiting for.
typedef struct {
    uint32_t typed, wanted; // the first is 0 where what was typed had ended
} Hint;

// What the last inputs of a path tell about the next.
typedef struct {
    Hint hints[MOST_HINTS];
    size_t hint_count;
    struct {
        uint32_t site, length;
    } streaks[STREAKS];    // comparisons that input after input has satisfied
    uint32_t key, repeats; // the last named key, and how often it had just been pressed before
    uint64_t typed[2];     // a bit for each ASCII rune typed on the path
} Clues;

// Does nothing if it is there already, or could not be typed.
void clues_add_hint(Clues *clues, int64_t typed, int64_t wanted);

// Watches one run.
typedef struct {
    const Knowledge *knowledge;
    size_t edge_limit, site_limit; // how many the module has
    Feature features[RUN_FEATURES];
    size_t count;
    uint32_t noted[2 * RUN_FEATURES]; // a set of their hashes
    uint8_t reached[TRACE_EDGES];
    size_t new_edges;
    Clues clues;
    Feature goal; // a distance; `gap` is kept at the least that the last step came to
    bool muted;
} Watcher;

void watcher_reset(Watcher *watcher, Trace *trace, const Clues *clues);

// Call these round each step. Comparisons cost more to watch, so they can be left out.
void watcher_before(Watcher *watcher, Trace *trace, bool comparisons);
void watcher_after(Watcher *watcher, Trace *trace, const Step *step, bool comparisons);

// A listener for the guest's events.
void watcher_read(void *context, const Event *event);
