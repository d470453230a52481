// What a game says about itself.
#pragma once

#include "arcade/abi.h"
#include "base/json.h"

enum { MOST_CONTROLS = 32 };

typedef struct {
    json_t *json; // as the kit's `meta` prints it
    char slug[33];
    int min_players, max_players, wire_revision;
    uint32_t features, payout_multiplier;
    int64_t heartbeat; // the arcade's default if none is declared
    Lifecycle lifecycle;
    bool has_leaderboard, casino;
    Input controls[MOST_CONTROLS];
    size_t control_count;

    char problem[256]; // the worst way in which it breaks the ABI, or ""
    bool unloadable;   // the arcade would refuse to load it for that
} Meta;

// Fills a zeroed Meta. A payload that breaks the ABI sets `problem`; only running out of memory
// returns false.
bool meta_decode(Meta *meta, Bytes payload);
void meta_free(Meta *meta);
