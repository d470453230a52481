#include "explore/corpus.h"

#include "base/file.h"
#include "scenario/write_script.h"

#include <stdlib.h>

#define MOST_FORK_BYTES (96 * MIB)
enum { MOST_OF_A_KIND = 8000, TOURNAMENT = 4, LEADS_KEPT = 256, REPAIRS_OF_A_HINT = 4 };

bool corpus_has_room(const Corpus *corpus, NoveltyKind kind) {
    return corpus->by_kind[kind].count < MOST_OF_A_KIND;
}

State *corpus_add(Corpus *corpus, State state) {
    State *kept = malloc(sizeof *kept);
    if (!kept || !vector_push(&corpus->states, kept))
        return free(kept), free(state.steps.items), NULL;
    *kept = state;
    for (State *above = state.parent; state.kind == NEW_CODE && above && !above->has_code_child;
         above = above->parent)
        above->has_code_child = true;
    return state.kind == NOVELTY_KINDS || vector_push(&corpus->by_kind[state.kind], kept) ? kept
                                                                                          : NULL;
}

State *corpus_choose(Corpus *corpus, Random *random) {
    static const NoveltyKind odds[] = {NEW_CODE, NEW_CODE, NEW_DISTANCE, NEW_DISTANCE, NEW_SCREEN};
    NoveltyKind kind = random_pick(random, odds);
    if (!corpus->by_kind[kind].count) kind = NEW_CODE;
    size_t count = corpus->by_kind[kind].count;
    State *best = NULL;
    for (int i = 0; count && i < TOURNAMENT; i++) {
        size_t reach = i ? count : MIN(count, (size_t)1 << random_below(random, 8));
        State *state = corpus->by_kind[kind].items[count - 1 - random_below(random, reach)];
        if (!best || state->tries < best->tries) best = state;
    }
    return best;
}

State *corpus_take_lead(Corpus *corpus, Lead *lead) {
    size_t count = corpus->by_kind[NEW_CODE].count;
    for (size_t back = 1; back <= MIN(count, LEADS_KEPT); back++) {
        State *state = corpus->by_kind[NEW_CODE].items[count - back];
        const Clues *clues = &state->clues;
        if (!state->tries)
            *lead = (Lead){LEAD_PROBE, {0, 0}};
        else if (state->wishes_tried < state->wishes.hint_count)
            *lead = (Lead){LEAD_WISH, state->wishes.hints[state->wishes_tried++]};
        else if (state->repairs < MIN(REPAIRS_OF_A_HINT * clues->hint_count, MOST_HINTS))
            *lead = (Lead){LEAD_REPAIR, clues->hints[state->repairs++ % clues->hint_count]};
        else if (state->keys_owed)
            *lead = (Lead){LEAD_KEY, {.wanted = state->keys_owed--}};
        else
            continue;
        return state;
    }
    return NULL;
}

static void drop_fork(Corpus *corpus, State *state) {
    corpus->fork_bytes -= fork_cost(state->fork);
    fork_free(state->fork);
    state->fork = NULL;
}

void corpus_keep_fork(Corpus *corpus, State *state, Fork *fork) {
    if (!fork) return;
    drop_fork(corpus, state);
    while (corpus->fork_bytes > MOST_FORK_BYTES)
        drop_fork(corpus, corpus->states.items[corpus->next_evicted++ % corpus->states.count]);
    state->fork = fork;
    corpus->fork_bytes += fork_cost(fork);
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
    buffer_put(&text, "  - expect: {fault: none}\n");
    Digest digest = hash_strong(buffer_bytes(&text));
    char *path = format_text("%s/%.20s" CORPUS_SUFFIX, folder, digest_label(&digest).text);
    bool saved = path ? file_exists(path) || file_write(path, &text, error) : fail_memory(error);
    free(path);
    buffer_free(&text);
    proctor_script_free(script);
    return saved;
}

bool corpus_save(const Corpus *corpus, const char *folder, Error *error) {
    EACH(state, &corpus->by_kind[NEW_CODE]) {
        if (!(*state)->has_code_child && !save_state(*state, folder, error)) return false;
    }
    return true;
}

void corpus_free(Corpus *corpus) {
    EACH(state, &corpus->states) {
        fork_free((*state)->fork);
        free((*state)->steps.items);
        free(*state);
    }
    free(corpus->states.items);
    for (NoveltyKind kind = 0; kind < NOVELTY_KINDS; kind++) free(corpus->by_kind[kind].items);
    EACH(room, &corpus->rooms) proctor_script_free(*room);
    free(corpus->rooms.items);
}
