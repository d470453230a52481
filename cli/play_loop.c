// The loop of `play`: keys, heartbeats, and reloading a game that has changed.
#include "play.h"
#include "terminal.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define CONTROL(letter) ((letter) - '@')
#define SECOND INT64_C(1000000000)
#define MILLISECOND (SECOND / 1000)
#define RELOAD_INTERVAL (SECOND / 4)

int64_t play_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

// Shows `success` if it went well; if not, the error is already in the notice.
static void notify(Play *play, bool went_well, const char *success) {
    if (went_well && !success) return;
    if (went_well) snprintf(play->notice.message, sizeof play->notice.message, "%s", success);
    play->notice_until = play_clock() + (went_well ? 2 : 5) * SECOND;
}

static void step(Play *play, proctor_step taken, const char *success) {
    notify(play, proctor_session_step(play->session, taken, &play->notice), success);
}
static void beat(Play *play) {
    notify(play, proctor_session_beat(play->session, &play->notice), NULL);
}

static void shoot(Play *play) {
    char name[32];
    snprintf(name, sizeof name, "shot-%d", ++play->shots);
    step(play, (proctor_step){PROCTOR_SHOT, .name = name}, name);
}

static void obey(Play *play, Keystroke keystroke, int seats) {
    switch (keystroke.rune) {
    case CONTROL('C'): terminal_should_quit = true; break;
    case CONTROL('T'):
        play->seat = (play->seat + 1) % seats;
        notify(play, true, "changed seat");
        break;
    case CONTROL('P'): play->paused = !play->paused; break;
    case CONTROL('N'): play->paused = true, beat(play); break;
    case CONTROL('R'):
        play->paused = true;
        notify(play, proctor_session_rewind(play->session, SECOND, &play->notice), "went back 1s");
        break;
    case CONTROL('O'): shoot(play); break;
    case CONTROL('E'):
        step(play, (proctor_step){.kind = PROCTOR_SNAPSHOT_RESTORE}, "hibernated");
        break;
    case CONTROL('L'): play->showing_log = !play->showing_log; break;
    case CONTROL('Z'): terminal_suspend(); break;
    default:
        if (keystroke.key || keystroke.rune >= ' ')
            step(play,
                 (proctor_step){keystroke.key ? PROCTOR_KEY : PROCTOR_INPUT, play->seat,
                                keystroke.rune, keystroke.key},
                 NULL);
    }
}

int64_t play_stamp(const char *path) {
    char inside[PATH_MAX];
    struct stat status;
    snprintf(inside, sizeof inside, "%s/game.wasm", path);
    if (stat(inside, &status) != 0 && (stat(path, &status) != 0 || S_ISDIR(status.st_mode)))
        return 0;
    return status.st_mtim.tv_sec * SECOND + status.st_mtim.tv_nsec + status.st_size;
}

// The game on the screen is out of date, so this stays up until there is other news. The path is
// left out, since it could fill the line.
static void notify_stale(Play *play, const char *why) {
    if (strncmp(why, play->path, strlen(play->path)) == 0) why += strlen(play->path);
    snprintf(play->notice.message, sizeof play->notice.message, "not reloaded: %s",
             why + strspn(why, ": "));
    play->notice_until = INT64_MAX;
}

static void reload(Play *play) {
    proctor_error error;
    proctor_game *game = proctor_game_load(play->path, &error);
    bool reloaded = game && proctor_session_reload(play->session, game, &error);
    proctor_game_free(reloaded ? play->game : game);
    if (reloaded)
        play->game = game, notify(play, true, "reloaded");
    else
        notify_stale(play, error.message);
    terminal_needs_redraw = true;
}

// Brings up the status line, which a terminal of 24 rows does not otherwise show.
static void announce_verdict(Play *play) {
    proctor_play_state state;
    proctor_session_state(play->session, &state);
    if (state.verdict && state.verdict != play->verdict) notify(play, true, "^C explains");
    play->verdict = state.verdict;
}

static int milliseconds_until(int64_t instant) {
    int64_t wait = instant - play_clock();
    return wait < 0 ? 0 : (int)(wait / MILLISECOND + 1);
}

// A beat that is late is skipped, not made up, so game time is always a whole number of beats.
void play_loop(Play *play, int64_t loaded) {
    proctor_play_state state;
    proctor_session_state(play->session, &state);
    int64_t next_beat = play_clock() + state.heartbeat, next_look = 0, seen = loaded;
    play->keys_until = play_clock() + 3 * SECOND;
    while (!terminal_should_quit) {
        announce_verdict(play);
        play_draw(play);
        Keystroke keystroke;
        if (terminal_read(milliseconds_until(next_beat < next_look ? next_beat : next_look),
                          &keystroke))
            obey(play, keystroke, state.seats);
        int64_t now = play_clock();
        if (now >= next_beat && !play->paused && !terminal_should_quit) beat(play);
        if (now >= next_beat)
            next_beat += ((now - next_beat) / state.heartbeat + 1) * state.heartbeat;
        if (now < next_look) continue;
        // A file is read once it has stopped changing.
        int64_t stamp = play_stamp(play->path);
        if (stamp && stamp != loaded && stamp == seen) loaded = stamp, reload(play);
        seen = stamp, next_look = now + RELOAD_INTERVAL;
    }
}
