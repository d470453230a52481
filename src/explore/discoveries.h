// Adds what a trial saw to what the search knows.
#pragma once

#include "explore/trial.h"

// Takes over the trial's room and forks if they are worth keeping. False when out of memory.
bool discoveries_keep(Corpus *corpus, Knowledge *knowledge, Trial *trial);
