// A game's scenario as plain steps that act, each with its seat: a start for check and explore.
#pragma once

#include "scenario/runner.h"

// Runs the script to see how long each `until` takes, and returns one with the same room whose
// first players join by steps. It stops at `most` steps, and borrows from `script`. Null on
// failure.
Script *script_flatten(const Game *game, const Script *script, size_t most, Error *error);
