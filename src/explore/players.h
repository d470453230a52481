// Made-up players, and what they might do.
#pragma once

#include "base/random.h"
#include "scenario/script.h"

enum { CAST_SIZE = 8 };

// Gives seats handles and characters, from the cast's `first` on: members and guests, long and
// non-ASCII names. False when out of memory.
bool cast_players(Script *script, size_t first, int seats);

// Short enough to type.
int64_t random_seed(Random *random);
// An empty room with a seed and players of its own. Null when out of memory.
Script *cast_room(const Game *game, Mode mode, Random *random);
// Mostly the arcade's standard keys and the game's own controls.
Input likely_input(Random *random, const Meta *meta);

// What the ABI tells a guest to ignore, and other input that is legal but rare.
extern const Input odd_inputs[];
extern const size_t odd_input_count;

// Whether the arcade would let the step happen in the room as it stands.
bool room_allows(const Room *room, const Step *step);
