#include "explore/novelty.h"

#include "base/hash.h"

enum { LONGEST_STREAK = 48, MOST_REPEATS = 4, SIDES_REMEMBERED = 2 };

static uint32_t mix(uint64_t a, uint64_t b) {
    return (uint32_t)(((a * 0x9E3779B97F4A7C15U ^ b) * 0xD6E8FEB86659FD93U) >> 32);
}

// Exact when near, and in steps of a quarter or so when far.
static uint8_t closeness_of(uint64_t gap) {
    if (gap < 8) return (uint8_t)(UINT8_MAX - gap);
    int bits = 63 - __builtin_clzll(gap);
    return (uint8_t)(UINT8_MAX - 4 * (bits - 1) - (int)(gap >> (bits - 2) & 3));
}

static bool has_gone_both_ways(const Knowledge *knowledge, Feature distance) {
    const uint8_t *closest = knowledge->closest[distance.key];
    return distance.site & SITE_IS_EQUALITY ? closest[LEVEL] : closest[BELOW] && closest[ABOVE];
}

bool knowledge_is_frontier(const Knowledge *knowledge, Feature distance) {
    return knowledge->closest[distance.key][distance.side] == closeness_of(distance.gap) &&
           !has_gone_both_ways(knowledge, distance);
}

static bool is_known(const Knowledge *knowledge, Feature feature) {
    if (feature.kind == NEW_CODE) return knowledge->visits[feature.key];
    if (feature.kind == NEW_DISTANCE)
        return knowledge->closest[feature.key][feature.side] >= closeness_of(feature.gap) ||
               has_gone_both_ways(knowledge, feature);
    return knowledge->seen[feature.key % FEATURE_BITS / 8] >> feature.key % 8 & 1;
}

bool knowledge_add(Knowledge *knowledge, Feature feature) {
    if (is_known(knowledge, feature)) return false;
    if (feature.kind == NEW_CODE)
        knowledge->visits[feature.key] = 1, knowledge->edge_count++;
    else if (feature.kind == NEW_DISTANCE)
        knowledge->closest[feature.key][feature.side] = closeness_of(feature.gap);
    else
        knowledge->seen[feature.key % FEATURE_BITS / 8] |= (uint8_t)(1 << feature.key % 8);
    return true;
}

// Screens may fill only half of the list, so that they cannot crowd out code.
static void note(Watcher *watcher, Feature feature) {
    if (is_known(watcher->knowledge, feature) ||
        watcher->count >= RUN_FEATURES / (feature.kind == NEW_SCREEN ? 2 : 1))
        return;
    uint32_t hash = mix(feature.key,
                        feature.kind << 16 | feature.side << 8 | closeness_of(feature.gap)) |
                    1,
             at = hash >> 1;
    for (; watcher->noted[at %= COUNT(watcher->noted)]; at++)
        if (watcher->noted[at] == hash) return;
    watcher->noted[at] = hash;
    watcher->features[watcher->count++] = feature;
}

void watcher_reset(Watcher *watcher, Trace *trace, const Clues *clues) {
    memset(trace->edges, 0, watcher->edge_limit);
    memset(watcher->reached, 0, watcher->edge_limit);
    if (watcher->count) memset(watcher->noted, 0, sizeof watcher->noted);
    watcher->count = watcher->new_edges = 0;
    watcher->clues = *clues;
    watcher->muted = false;
}

void watcher_read(void *context, const Event *event) {
    Watcher *watcher = context;
    Delta delta;
    // A keyframe repeats what deltas have mostly shown already.
    if (event->kind != EVENT_FRAME || watcher->muted || delta_parse(event->value, &delta) ||
        delta.keyframe)
        return;
    for (Run run; delta_next_run(&delta, &run);) {
        for (int index = run.first; index < run.first + run.count; index++) {
            const Cell *cell = &event->frame->cells[index];
            if (cell->runes[0] > ' ')
                note(watcher, (Feature){NEW_SCREEN, mix((uint64_t)index, cell->runes[0])});
        }
    }
}

void watcher_before(Watcher *watcher, Trace *trace, bool comparisons) {
    memset(trace->hits, comparisons ? 0 : HITS_LOGGED, watcher->site_limit);
    trace->logged = 0;
    watcher->goal.gap = UINT64_MAX;
}

static void note_edges(Watcher *watcher, const Trace *trace) {
    for (uint32_t at = 0; at < watcher->edge_limit; at += 8) {
        uint64_t reached, before;
        memcpy(&reached, trace->edges + at, 8);
        memcpy(&before, watcher->reached + at, 8);
        for (uint64_t fresh = reached & ~before; fresh; fresh &= fresh - 1) {
            uint32_t edge = at + (uint32_t)__builtin_ctzll(fresh) / 8;
            watcher->reached[edge] = 1;
            watcher->new_edges += !watcher->knowledge->visits[edge];
            note(watcher, (Feature){NEW_CODE, edge});
        }
    }
}

static bool is_typeable(int64_t value) {
    return value >= ' ' && value < 0x10FFFF && rune_is_valid((uint32_t)value) &&
           !rune_is_control((uint32_t)value);
}

static Side side_of(const Comparison *comparison) {
    return comparison->left < comparison->right    ? BELOW
           : comparison->left == comparison->right ? LEVEL
                                                   : ABOVE;
}

// `a == 1 && b > 2` often compiles to no branch, so a comparison is a goal of its own for each way
// that those just before it went.
static void note_distance(Watcher *watcher, const Comparison *comparison, uint32_t sides_before) {
    Side side = side_of(comparison);
    uint64_t gap = (uint64_t)comparison->left - (uint64_t)comparison->right;
    Feature distance = {NEW_DISTANCE, mix(comparison->site, sides_before) % GOALS, comparison->site,
                        side, side == BELOW ? -gap : gap};
    note(watcher, distance);
    if (distance.site == watcher->goal.site && side == watcher->goal.side)
        watcher->goal.gap = MIN(watcher->goal.gap, distance.gap);
    // One more character of a string has matched.
    if (comparison->hit && !gap && is_typeable(comparison->left) &&
        (comparison->site & (SITE_IS_EQUALITY | SITE_IS_CONSTANT)) == SITE_IS_EQUALITY)
        note(watcher, (Feature){NEW_MATCH, mix(comparison->site, comparison->hit << 16)});
}

static bool was_typed(const Clues *clues, int64_t value) {
    return value >= ' ' && value < 128 && clues->typed[value / 64] >> value % 64 & 1;
}

void clues_add_hint(Clues *clues, int64_t typed, int64_t wanted) {
    if (typed == wanted || !is_typeable(wanted) || clues->hint_count == MOST_HINTS) return;
    for (size_t i = 0; i < clues->hint_count; i++)
        if (clues->hints[i].typed == typed && clues->hints[i].wanted == wanted) return;
    clues->hints[clues->hint_count++] = (Hint){(uint32_t)typed, (uint32_t)wanted};
}

// A lock that checks each rune against a table takes the same edges at every tumbler.
static void extend_streak(Watcher *watcher, const Clues *before, size_t *count,
                          const Comparison *comparison) {
    uint32_t length = 1;
    for (size_t i = 0; i < STREAKS; i++)
        if (before->streaks[i].site == comparison->site)
            length = MIN(before->streaks[i].length + 1, LONGEST_STREAK);
    if (*count == STREAKS) return;
    watcher->clues.streaks[*count].site = comparison->site;
    watcher->clues.streaks[(*count)++].length = length;
    note(watcher, (Feature){NEW_MATCH, mix(comparison->site, length)});
}

static void learn_from_input(Watcher *watcher, const Trace *trace, const Input *input) {
    Clues *clues = &watcher->clues, before = *clues;
    int64_t value = input->kind == INPUT_RUNE ? input->rune : input->key;
    size_t streaks = 0;
    if (input->kind == INPUT_RUNE && value < 128)
        clues->typed[value / 64] |= UINT64_C(1) << value % 64;
    clues->repeats = input->key && input->key == clues->key ? clues->repeats + 1 : 0;
    clues->key = input->key;
    clues->hint_count = 0;
    memset(clues->streaks, 0, sizeof clues->streaks);
    for (const Comparison *at = trace->log; at < trace->log + MIN(trace->logged, TRACE_LOG); at++) {
        if (!(at->site & SITE_IS_EQUALITY)) continue;
        bool variable = !(at->site & SITE_IS_CONSTANT);
        // A key's code is a small number, which some counter is bound to match each time.
        if (at->left == value && at->right == value && variable && at->hit == 1 &&
            clues->repeats < MOST_REPEATS)
            extend_streak(watcher, &before, &streaks, at);
        if (at->left >= ' ' && (at->left == value || was_typed(clues, at->left)))
            clues_add_hint(clues, at->left, at->right);
        if (!variable) continue;
        if (at->right >= ' ' && (at->right == value || was_typed(clues, at->right)))
            clues_add_hint(clues, at->right, at->left);
        // A string that matched so far, and then ran out.
        bool follows_match =
            at > trace->log && at[-1].left == at[-1].right && was_typed(clues, at[-1].left);
        if (follows_match && !(at->left && at->right))
            clues_add_hint(clues, 0, at->left | at->right);
    }
}

void watcher_after(Watcher *watcher, Trace *trace, const Step *step, bool comparisons) {
    if (watcher->muted) return;
    note_edges(watcher, trace);
    if (!comparisons) return;
    uint32_t sides = 0;
    for (const Comparison *at = trace->log; at < trace->log + MIN(trace->logged, TRACE_LOG); at++) {
        note_distance(watcher, at, sides % (1 << 2 * SIDES_REMEMBERED));
        sides = sides << 2 | (at->site & SITE_IS_EQUALITY ? side_of(at) == LEVEL : side_of(at));
    }
    if (step->kind == STEP_INPUT) learn_from_input(watcher, trace, &step->input);
}
