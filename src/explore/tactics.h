// Chooses trials. Each tactic gets a share of the search, since a lock falls to one, a deep menu to
// another, and a lucky deal to a third.
#pragma once

#include "explore/trial.h"

enum { TACTICS = 8 };

// Zero has learnt nothing.
typedef struct {
    struct {
        uint64_t trials, work;
    } spent[TACTICS];
    uint64_t callbacks, last_news; // in all, and when new code was last reached
} Tactician;

// Fills in what a trial is given. False when out of memory.
bool tactics_choose(const Tactician *tactician, const Setting *setting, Trial *trial);
void tactics_learn(Tactician *tactician, const Trial *trial, bool reached_new_code);
