// The states worth going on from, as a tree: each is some steps on from another, or from a room's
// start. A state's fork is only a shortcut, so dropping one never changes what is found.
#pragma once

#include "base/random.h"
#include "explore/novelty.h"
#include "scenario/fork.h"

typedef struct State State;
typedef VECTOR(State *) States;

struct State {
    State *parent;      // null for a room that has just started
    const Script *room; // its setup
    Steps steps;        // from the parent
    int64_t depth;      // callbacks from the start
    size_t members;
    NoveltyKind kind;
    Features firsts; // the edges and distances that it was the first to reach
    Clues clues;     // from its own last input
    Clues wishes;    // from the first inputs of trials that went on from it
    uint32_t tries, repairs, wishes_tried;
    uint8_t keys_owed; // the named keys, counting down, that have yet to be pressed here
    bool probed, has_code_child;
    Fork *fork;
    bool fork_wanted; // since it was last up for eviction
};

typedef struct {
    States states, by_kind[NOVELTY_KINDS];
    States leads;           // those of new code or new matches
    States frontier;        // those that were the closest to something, when last looked at
    VECTOR(Script *) rooms; // owned
    Lineage *lineage;
    const Fork *newest_fork;
    size_t fork_count, next_evicted;
} Corpus;

// Takes over the steps and firsts. Null when out of memory.
State *corpus_add(Corpus *corpus, State state);
// Whether there is room for another state of that kind.
bool corpus_has_room(const Corpus *corpus, NoveltyKind kind);
// Favours recent states, and those tried least. Null if there is none.
State *states_choose_recent(const States *states, Random *random);
// Likewise, of those that have come closest to a comparison that has yet to go both ways.
State *corpus_choose_close(Corpus *corpus, const Knowledge *knowledge, Random *random,
                           Feature *goal);
// Favours states that reached code which few trials have. Null if there is none.
State *corpus_choose_rare(const Corpus *corpus, const Knowledge *knowledge, Random *random);
// Notes that a trial is to start here, so that the fork that it needs is kept.
void state_want_fork(State *state);
// Takes the fork, which may be null.
void corpus_keep_fork(Corpus *corpus, State *state, Fork *fork);
// Drops forks that have not been wanted lately, to stay within bounds. Call between rounds.
void corpus_trim_forks(Corpus *corpus);
// Null when the round has taken all that it may.
Fork *corpus_take_fork(Corpus *corpus, Runner *runner, const Fork *similar);
// Adds the steps that lead from `ancestor`, or with null from the start, to `state`.
bool state_add_path(const State *state, const State *ancestor, Steps *path);
// The nearest state that is at least so many steps before this one, or else its room's start.
State *state_before(State *state, size_t steps);
// Writes the paths to states that reached new code, each named by its contents, so that folders
// merge by copying.
bool corpus_save(const Corpus *corpus, const char *folder, Error *error);
#define CORPUS_SUFFIX ".play.yaml"
void corpus_free(Corpus *corpus);
