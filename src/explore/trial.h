// One run of the search: go to a state, play on from it, and note what was new. Its result depends
// only on its seed and on what was known when its round began, never on the thread that ran it.
#pragma once

#include "explore/corpus.h"

// The step after which some features were seen.
typedef struct {
    size_t steps, features; // how many of each up to here
    int64_t depth;
    size_t members;
    Clues clues;
    Fork *fork;     // may be null
    bool live;      // the room can go on
    bool ends_seed; // an author's script stops somewhere worth going on from, new or not
} Discovery;

typedef struct Explorer Explorer;

typedef struct {
    // Given:
    Random random;
    size_t tactic;
    State *from;   // or null to start `room`
    uint32_t try;  // how many runs have been made from it before
    Script *room;  // owned until the corpus takes it
    Steps opening; // what it does first
    size_t detour; // the step of those before which it makes a move of its own, or SIZE_MAX
    bool is_seed;
    void (*play)(Explorer *explorer); // what it does then; may be null
    Input lead;
    Feature goal;
    uint64_t patience; // in callbacks that reach no new code
    // Found:
    Steps steps;
    Features features;
    VECTOR(Discovery) discoveries;
    Edges edges;       // all that it reached
    Clues first_clues; // after its first step, if that was a rune
    Fork *fork;        // of `from`, if that had none
    Tally tally;
    size_t memory_size;
    int64_t game_time;
    bool failed;
    Finding findings[VERDICTS];
    Error error;
} Trial;

// What every trial of a search shares. It changes only between rounds.
typedef struct {
    const Game *game;
    const Knowledge *knowledge;
    Corpus *corpus;
    size_t edge_limit, site_limit;
    VerdictSet verdicts;
    bool blind;
} Setting;

// A thread's means of running trials. Zero, with its setting, is ready.
struct Explorer {
    const Setting *setting;
    Runner *runner;   // of the trial in hand
    Runner *rewinder; // the one that goes back to forks, which is cheaper the longer it lasts
    Spares spares;
    Watcher watcher;
    Buffer functions; // a flag for each that has been reached
    Trial *trial;
    const Fork *latest_fork;
    int64_t depth, stride;
    uint64_t last_news; // how many callbacks the trial had made when it last reached new code
    bool compares_waits;
};

void trial_run(Explorer *explorer, Trial *trial);
// Frees what the trial still owns, and zeroes it.
void trial_clear(Trial *trial);
void explorer_free(Explorer *explorer);

// For the moves. A step that the arcade would not allow is left out.
bool explorer_can_go_on(const Explorer *explorer);
// True once in so many times, or more seldom if the guest's memory is dear to copy.
bool explorer_affords_copy(Explorer *explorer, uint64_t odds);
void explorer_step(Explorer *explorer, Step step);
