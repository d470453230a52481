// One run of the search: go to a state, play on from it, and note what was new. Its result depends
// only on its seed and on what was known when its round began, never on the thread that ran it.
#pragma once

#include "explore/corpus.h"

// The step after which some features were seen.
typedef struct {
    size_t steps, features; // how many of each up to here
    int64_t depth;
    Clues clues;
    bool live;      // the room can go on
    bool ends_seed; // an author's script stops somewhere worth going on from, new or not
} Discovery;

typedef struct {
    // Given:
    Random random;
    State *from;  // or null to start `room`
    uint32_t try; // how many runs have been made from it before
    Lead lead;
    Script *room;       // owned until the corpus takes it
    const Script *seed; // whose steps to follow instead of playing; or null

    // Found:
    bool restarted; // it replayed a changed path, so `steps` are from the room's start
    Steps steps;
    VECTOR(Feature) features;
    VECTOR(Discovery) discoveries;
    Clues first_clues; // after its first step, if that was a rune
    Fork *fork;        // of `from`, if that had none
    Finding findings[VERDICTS];
    Tally tally;
    int64_t game_time;
    bool failed;
    Error error;
} Trial;

// What every trial of a search shares, and only reads.
typedef struct {
    const Game *game;
    const Knowledge *knowledge;
    const Checkpoint *fresh;
    size_t edge_limit, site_limit;
    VerdictSet verdicts;
    bool blind;
} Setting;

// A thread's means of running trials. Zero is ready.
typedef struct {
    const Setting *setting;
    Runner *runner;
    Spares spares;
    Watcher watcher;
    Buffer functions; // a flag for each that has been reached
    Trial *trial;
    int64_t depth;
    bool compares_waits;
} Explorer;

void trial_run(Explorer *explorer, Trial *trial);

// Frees what the trial still owns, and zeroes it.
void trial_clear(Trial *trial);
void explorer_free(Explorer *explorer);

// For moves.c. A step that the arcade would not allow is left out.
bool explorer_can_go_on(const Explorer *explorer);
void explorer_step(Explorer *explorer, Step step);

// Plays on at random, opening with something that the state has not tried.
void play_on(Explorer *explorer);
