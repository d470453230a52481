// What `play` has in hand.
#pragma once

#include "cli.h"

typedef struct {
    const char *path;
    proctor_game *game;
    proctor_session *session;
    int seat, shots;
    bool paused, showing_log;
    proctor_error notice; // shown in the status line until `notice_until`
    int64_t notice_until, keys_until;
    const char *verdict; // the last one announced
} Play;

int64_t play_clock(void);
void play_draw(Play *play);

// Changes whenever the module is rewritten. A folder is watched through its game.wasm.
int64_t play_stamp(const char *path);

// Until the player quits. `loaded` is the stamp from just before the game was read.
void play_loop(Play *play, int64_t loaded);
