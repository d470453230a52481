// A loaded game: its module, and what the handshake told us. Read-only, so threads may share it.
#pragma once

#include "arcade/meta.h"
#include "sandbox/sandbox.h"

typedef struct proctor_game Game;

struct proctor_game {
    Pool pool;
    const char *path;   // as the user gave it
    const char *folder; // where its smoke.yaml and proctor.yaml would be
    Module *module;
    int exports[GAME_EXPORTS];
    Outcome handshake[EXPORT_META + 1]; // a call that was not reached has a limit of 0
    Meta meta;                          // zero unless `meta` returned
};

// `tier` is for the handshake, and so decides what is compiled first.
Game *game_load(const char *path, Tier tier, Error *error);

// Whether it got far enough to have rooms.
static inline bool game_is_playable(const Game *game) {
    return game->meta.json && !game->meta.unloadable;
}

static inline int game_most_seats(const Game *game) {
    return MIN(MAX(game->meta.max_players, 1), MOST_SEATS);
}
