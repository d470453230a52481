// The states worth going on from, as a tree: each is some steps on from another, or from a room's
// start. A state's fork is only a shortcut, so dropping one never changes what is found.
#pragma once

#include "base/random.h"
#include "explore/novelty.h"
#include "scenario/fork.h"

typedef struct State State;

struct State {
    State *parent;      // null for a room that has just started
    const Script *room; // its setup
    Steps steps;        // from the parent
    int64_t depth;      // callbacks from the start
    NoveltyKind kind;
    Clues clues;  // from its own last input
    Clues wishes; // from the first inputs of trials that went on from it
    uint32_t tries, repairs, wishes_tried;
    uint8_t keys_owed; // the named keys, counting down, that have yet to be pressed here
    bool has_code_child;
    Fork *fork;
};

typedef struct {
    VECTOR(State *) states, by_kind[NOVELTY_KINDS];
    VECTOR(Script *) rooms; // owned
    size_t fork_bytes, next_evicted;
} Corpus;

// Takes over the steps. Null when out of memory.
State *corpus_add(Corpus *corpus, State state);

// Whether there is room for another state of that kind.
bool corpus_has_room(const Corpus *corpus, NoveltyKind kind);

// Favours telling kinds, recent states and those tried least. Null if there is none.
State *corpus_choose(Corpus *corpus, Random *random);

typedef enum { LEAD_NONE, LEAD_PROBE, LEAD_WISH, LEAD_REPAIR, LEAD_KEY } LeadKind;

// Something particular to try from a state that has reached new code.
typedef struct {
    LeadKind kind;
    Hint hint;
} Lead;

// The next lead of one of the latest such states; null if they have none left.
State *corpus_take_lead(Corpus *corpus, Lead *lead);

// Takes the fork, and drops old ones to stay within bounds.
void corpus_keep_fork(Corpus *corpus, State *state, Fork *fork);

// Adds the steps that lead from `ancestor`, or with null from the start, to `state`.
bool state_add_path(const State *state, const State *ancestor, Steps *path);

// Writes the paths to states that reached new code, each named by its contents, so that folders
// merge by copying.
bool corpus_save(const Corpus *corpus, const char *folder, Error *error);

#define CORPUS_SUFFIX ".play.yaml"

void corpus_free(Corpus *corpus);
