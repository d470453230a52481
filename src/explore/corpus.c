#include "explore/corpus.h"

#include "base/file.h"
#include "scenario/write_script.h"

#include <stdlib.h>

#define MOST_FORK_BYTES (96 * MIB)
#define ROUND_FORK_BYTES (32 * MIB)
enum { MOST_OF_A_KIND = 8000, TOURNAMENT = 4 };

bool corpus_has_room(const Corpus *corpus, NoveltyKind kind) {
    return corpus->by_kind[kind].count < MOST_OF_A_KIND;
}

State *corpus_add(Corpus *corpus, State state) {
    State *kept = malloc(sizeof *kept);
    if (!kept || !vector_push(&corpus->states, kept))
        return free(kept), free(state.steps.items), free(state.firsts.items), NULL;
    *kept = state;
    if (state.kind <= NEW_MATCH && !vector_push(&corpus->leads, kept)) return NULL;
    if (state.firsts.count && !vector_push(&corpus->frontier, kept)) return NULL;
    for (State *above = state.parent; state.kind <= NEW_MATCH && above && !above->has_code_child;
         above = above->parent)
        above->has_code_child = true;
    return state.kind == NOVELTY_KINDS || vector_push(&corpus->by_kind[state.kind], kept) ? kept
                                                                                          : NULL;
}

// Every callback draws for every seat, so a crowd counts against a state.
static uint64_t wear_of(const State *state) { return (state->tries + 1) * (state->members + 1); }

static size_t choose_place(const States *states, Random *random) {
    size_t count = states->count, best = 0;
    for (int i = 0; i < TOURNAMENT; i++) {
        size_t reach = i ? count : MIN(count, (size_t)1 << random_below(random, 8));
        size_t place = count - 1 - random_below(random, reach);
        if (!i || wear_of(states->items[place]) < wear_of(states->items[best])) best = place;
    }
    return best;
}

State *states_choose_recent(const States *states, Random *random) {
    return states->count ? states->items[choose_place(states, random)] : NULL;
}

State *corpus_choose_close(Corpus *corpus, const Knowledge *knowledge, Random *random,
                           Feature *goal) {
    for (States *frontier = &corpus->frontier; frontier->count;) {
        size_t place = choose_place(frontier, random), goals = 0;
        EACH(first, &frontier->items[place]->firsts) {
            if (first->kind == NEW_DISTANCE && knowledge_is_frontier(knowledge, *first) &&
                random_one_in(random, ++goals))
                *goal = *first;
        }
        if (goals) return frontier->items[place];
        vector_remove(frontier, place);
    }
    return NULL;
}

static uint64_t rarity_of(uint64_t visits) {
    return (UINT64_C(1) << 44) / (visits + 1) / (visits + 1);
}

static uint64_t promise_of(const State *state, const Knowledge *knowledge) {
    uint64_t promise = 0;
    EACH(first, &state->firsts) {
        if (first->kind == NEW_CODE)
            promise += rarity_of(knowledge->visits[first->key] + state->tries);
    }
    // The end of an author's script may have reached nothing new.
    if (!promise) promise = rarity_of(state->tries);
    return 1 + promise / MAX(state->members, 1);
}

State *corpus_choose_rare(const Corpus *corpus, const Knowledge *knowledge, Random *random) {
    State *chosen = NULL;
    uint64_t total = 0;
    EACH(state, &corpus->by_kind[NEW_CODE]) {
        uint64_t promise = promise_of(*state, knowledge);
        if (random_below(random, total += promise) < promise) chosen = *state;
    }
    return chosen;
}

State *state_before(State *state, size_t steps) {
    for (size_t passed = 0; passed < steps && state->parent; state = state->parent)
        passed += state->steps.count;
    return state;
}

static void drop_fork(Corpus *corpus, State *state) {
    if (!state->fork) return;
    if (corpus->newest_fork == state->fork) corpus->newest_fork = NULL;
    corpus->fork_count--;
    fork_free(state->fork);
    state->fork = NULL;
}

void state_want_fork(State *state) {
    while (state && !state->fork) state = state->parent;
    if (state) state->fork_wanted = true;
}

void corpus_trim_forks(Corpus *corpus) {
    while (corpus->fork_count && corpus->lineage->bytes > MOST_FORK_BYTES) {
        State *state = corpus->states.items[corpus->next_evicted++ % corpus->states.count];
        if (!state->fork_wanted) drop_fork(corpus, state);
        state->fork_wanted = false;
    }
}

// A fork only saves a replay, so it does not matter which thread uses up the round's share.
Fork *corpus_take_fork(Corpus *corpus, Runner *runner, const Fork *similar) {
    if (corpus->lineage->bytes > MOST_FORK_BYTES + ROUND_FORK_BYTES) return NULL;
    return fork_take(corpus->lineage, runner, similar ? similar : corpus->newest_fork);
}

void corpus_keep_fork(Corpus *corpus, State *state, Fork *fork) {
    if (!fork) return;
    drop_fork(corpus, state);
    corpus->newest_fork = state->fork = fork;
    corpus->fork_count++;
    state->fork_wanted = state->kind == NEW_CODE;
}

bool state_add_path(const State *state, const State *ancestor, Steps *path) {
    size_t end = path->count;
    for (const State *at = state; at != ancestor; at = at->parent) end += at->steps.count;
    if (!vector_reserve(path, end)) return false;
    path->count = end;
    for (const State *at = state; at != ancestor; at = at->parent)
        if (at->steps.count)
            bytes_copy(path->items + (end -= at->steps.count), vector_bytes(&at->steps));
    return true;
}

static bool save_state(const State *state, const char *folder, Error *error) {
    Script *script = script_like(state->room);
    Buffer text = {.failed = !script || !state_add_path(state, NULL, &script->steps)};
    if (!text.failed) script_write(&text, script, NULL, NULL);
    buffer_put(&text, EXPECT_NO_FAULT);
    Digest digest = hash_strong(buffer_bytes(&text));
    char *path = format_text("%s/%.20s" CORPUS_SUFFIX, folder, digest_label(&digest).text);
    bool saved = path ? file_exists(path) || file_write(path, &text, error) : fail_memory(error);
    free(path);
    buffer_free(&text);
    proctor_script_free(script);
    return saved;
}

bool corpus_save(const Corpus *corpus, const char *folder, Error *error) {
    EACH(state, &corpus->leads) {
        if (!(*state)->has_code_child && !save_state(*state, folder, error)) return false;
    }
    return true;
}

void corpus_free(Corpus *corpus) {
    EACH(state, &corpus->states) {
        fork_free((*state)->fork);
        free((*state)->steps.items);
        free((*state)->firsts.items);
        free(*state);
    }
    free(corpus->states.items);
    free(corpus->leads.items);
    free(corpus->frontier.items);
    for (NoveltyKind kind = 0; kind < NOVELTY_KINDS; kind++) free(corpus->by_kind[kind].items);
    EACH(room, &corpus->rooms) proctor_script_free(*room);
    free(corpus->rooms.items);
    lineage_free(corpus->lineage);
}
