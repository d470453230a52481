#include "explore/discoveries.h"

#include <stdlib.h>

enum { DEEPEST = 20000, STATES_PER_TRIAL = 6 };

// The state that the trial's steps lead on from, made now if it was a new room.
static State *origin_of(Corpus *corpus, Trial *trial) {
    if (trial->from) return trial->from;
    if (!vector_push(&corpus->rooms, trial->room)) return NULL;
    State start = {.room = trial->room, .kind = NOVELTY_KINDS};
    trial->room = NULL;
    return trial->from = corpus_add(corpus, start);
}

// Gives the state the most telling kind of the features that are still new.
static bool learn(Knowledge *knowledge, const Feature *first, const Feature *end, State *state) {
    for (const Feature *feature = first; feature < end; feature++) {
        if (!knowledge_add(knowledge, *feature)) continue;
        state->kind = MIN(state->kind, feature->kind);
        bool is_first = feature->kind == NEW_CODE || feature->kind == NEW_DISTANCE;
        if (is_first && !vector_push(&state->firsts, *feature)) return false;
    }
    return true;
}

// New code is always kept; of the rest, only a trial's last few, which are its farthest.
static bool is_worth_keeping(const Corpus *corpus, const Trial *trial, const Discovery *discovery,
                             NoveltyKind kind) {
    bool is_late =
        trial->discoveries.items + trial->discoveries.count - discovery <= STATES_PER_TRIAL;
    return kind < NOVELTY_KINDS && (kind <= NEW_MATCH || is_late) && discovery->live &&
           discovery->depth <= DEEPEST && corpus_has_room(corpus, kind);
}

static bool keep_states(Corpus *corpus, Knowledge *knowledge, Trial *trial) {
    State *parent = NULL;
    size_t steps = 0, features = 0;
    EACH(discovery, &trial->discoveries) {
        State state = {.depth = discovery->depth,
                       .members = discovery->members,
                       .kind = discovery->ends_seed ? NEW_CODE : NOVELTY_KINDS,
                       .clues = discovery->clues,
                       .keys_owed = KEY_RIGHT};
        Steps between = {trial->steps.items + steps, discovery->steps - steps, 0};
        bool learnt = learn(knowledge, trial->features.items + features,
                            trial->features.items + discovery->features, &state);
        features = discovery->features;
        if (learnt && !is_worth_keeping(corpus, trial, discovery, state.kind)) {
            free(state.firsts.items);
            continue;
        }
        state.parent = parent ? parent : origin_of(corpus, trial);
        if (!learnt || !state.parent || !vector_assign(&state.steps, &between))
            return free(state.firsts.items), false;
        state.room = state.parent->room;
        if (!(parent = corpus_add(corpus, state))) return false;
        corpus_keep_fork(corpus, parent, discovery->fork);
        discovery->fork = NULL;
        steps = discovery->steps;
    }
    return true;
}

bool discoveries_keep(Corpus *corpus, Knowledge *knowledge, Trial *trial) {
    if (trial->from) corpus_keep_fork(corpus, trial->from, trial->fork), trial->fork = NULL;
    for (size_t i = 0; trial->from && i < trial->first_clues.hint_count; i++)
        if (trial->first_clues.hints[i].typed == trial->steps.items[0].input.rune)
            clues_add_hint(&trial->from->wishes, 0, trial->first_clues.hints[i].wanted);
    EACH(edge, &trial->edges) knowledge->visits[*edge] += knowledge->visits[*edge] > 0;
    return keep_states(corpus, knowledge, trial);
}
