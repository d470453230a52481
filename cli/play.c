#include "play.h"
#include "terminal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define CONTROL(letter) ((letter) - '@')
#define SECOND INT64_C(1000000000)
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
        play->seat = (play->seat + 1) % seats, notify(play, true, "changed seat");
        break;
    case CONTROL('P'): play->paused = !play->paused; break;
    case CONTROL('N'): play->paused = true, beat(play); break;
    case CONTROL('R'):
        play->paused = true,
        notify(play, proctor_session_rewind(play->session, SECOND, &play->notice), "went back 1s");
        break;
    case CONTROL('O'): shoot(play); break;
    case CONTROL('E'):
        step(play, (proctor_step){.kind = PROCTOR_SNAPSHOT_RESTORE}, "hibernated");
        break;
    case CONTROL('L'): play->showing_log = !play->showing_log; break;
    case CONTROL('Z'): raise(SIGTSTP); break;
    default:
        if (keystroke.key || keystroke.rune >= ' ')
            step(play,
                 (proctor_step){keystroke.key ? PROCTOR_KEY : PROCTOR_INPUT, play->seat,
                                keystroke.rune, keystroke.key},
                 NULL);
    }
}

// Changes whenever the module is rewritten. A folder is watched through its game.wasm.
static int64_t stamp_of(const char *path) {
    char inside[4096];
    struct stat status;
    snprintf(inside, sizeof inside, "%s/game.wasm", path);
    if (stat(inside, &status) != 0 && (stat(path, &status) != 0 || S_ISDIR(status.st_mode)))
        return 0;
    return status.st_mtim.tv_sec * SECOND + status.st_mtim.tv_nsec + status.st_size;
}

static void reload(Play *play) {
    proctor_game *game = proctor_game_load(play->path, &play->notice);
    bool reloaded = game && proctor_session_reload(play->session, game, &play->notice);
    proctor_game_free(reloaded ? play->game : game);
    if (reloaded) play->game = game;
    notify(play, reloaded, "reloaded");
    terminal_needs_redraw = true;
}

// A beat that is late is skipped, not made up, so game time is always a whole number of beats.
static void loop(Play *play, int64_t loaded) {
    proctor_play_state state;
    proctor_session_state(play->session, &state);
    int64_t next_beat = play_clock() + state.heartbeat, next_look = 0, seen = loaded;
    notify(play, true, "^C quits");
    while (!terminal_should_quit) {
        play_draw(play);
        Keystroke keystroke;
        int64_t wait = next_beat - play_clock();
        if (terminal_read(wait < 0                 ? 0
                          : wait > RELOAD_INTERVAL ? RELOAD_INTERVAL / 1000000
                                                   : (int)(wait / 1000000 + 1),
                          &keystroke))
            obey(play, keystroke, state.seats);
        int64_t now = play_clock();
        if (now >= next_beat && !play->paused && !terminal_should_quit) beat(play);
        if (now >= next_beat)
            next_beat += ((now - next_beat) / state.heartbeat + 1) * state.heartbeat;
        if (now < next_look) continue;
        // A file is read once it has stopped changing.
        int64_t stamp = stamp_of(play->path);
        if (stamp && stamp != loaded && stamp == seen) loaded = stamp, reload(play);
        seen = stamp, next_look = now + RELOAD_INTERVAL;
    }
}

static bool configure(void *script, const char *key, const void *value, size_t size,
                      proctor_error *error) {
    return proctor_script_configure(script, key, value, size, error);
}

static bool set_number(proctor_script *script, const char *key, int64_t value, const char *unit,
                       proctor_error *error) {
    char text[32];
    snprintf(text, sizeof text, "%" PRId64 "%s", value, unit);
    return proctor_script_set(script, key, text, error);
}

// With a seed, the whole run is the same each time; without, it starts now and differs.
static proctor_script *make_setup(const Arguments *arguments, const proctor_game *game) {
    proctor_error error;
    proctor_script *script = proctor_script_for_play(game, &error);
    bool made =
        script &&
        set_number(script, "seed",
                   arguments->seed.given ? arguments->seed.value : arc4random_uniform(1000000), "",
                   &error) &&
        (arguments->seed.given || set_number(script, "clock", time(NULL), "", &error)) &&
        (!arguments->seats.given ||
         set_number(script, "seats", arguments->seats.value, "", &error)) &&
        (!arguments->heartbeat.given ||
         set_number(script, "heartbeat", arguments->heartbeat.value, "ns", &error)) &&
        (!arguments->keep_globals || proctor_script_set(script, "keep_globals", "true", &error));
    if (!made) complain_of(&error);
    if (made && each_setting(arguments->config, configure, script)) return script;
    proctor_script_free(script);
    return NULL;
}

static int finish(const Arguments *arguments, Play *play) {
    proctor_error error;
    proctor_play_state state;
    proctor_session_state(play->session, &state);
    proctor_report *report =
        state.verdict || play->shots ? proctor_session_report(play->session, &error) : NULL;
    char *names = report && play->shots
                      ? proctor_report_write_shots(
                            report, arguments->out ? arguments->out : "play-out", false, &error)
                      : NULL;
    bool done = (report || !(state.verdict || play->shots)) && (names || !play->shots);
    if (names) printf("shots are in %s\n", arguments->out ? arguments->out : "play-out");
    if (report && state.verdict)
        print_text(stdout, proctor_report_render(report, text_format(stdout)));
    int code = report && proctor_report_status(report) == PROCTOR_FAIL ? EXIT_FAILED : EXIT_PASSED;
    free(names);
    proctor_report_free(report);
    if (!done) code = complain_of(&error);
    if (!arguments->record) return code;
    if (!proctor_session_save(play->session, arguments->record, &error)) return complain_of(&error);
    printf("recorded %s; proctor test replays it\n", arguments->record);
    return code;
}

static int run(const Arguments *arguments) {
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) return complain("play needs a terminal");
    terminal_catch_signals();
    Play play = {.path = arguments->operands.items[0]};
    int64_t loaded = stamp_of(play.path);
    play.game = proctor_game_load(play.path, &play.notice);
    if (!play.game) return complain_of(&play.notice);
    proctor_script *setup = make_setup(arguments, play.game);
    play.session = setup ? proctor_session_open(play.game, setup, &play.notice) : NULL;
    int code = setup && !play.session ? complain_of(&play.notice) : EXIT_UNJUDGED;
    if (play.session) {
        if (terminal_take()) loop(&play, loaded);
        terminal_give_back();
        code = finish(arguments, &play);
    }
    proctor_session_free(play.session);
    proctor_script_free(setup);
    proctor_game_free(play.game);
    return code;
}

static const Flag flags[] = {
    FLAG("seats", FLAG_COUNT, seats, "N", "how many seats you play (default 1)"),
    FLAG("seed", FLAG_INTEGER, seed, "N", "fix the room's seed and starting clock"),
    FLAG("heartbeat", FLAG_DURATION, heartbeat, "D",
         "the time between wakes (default: the game's, or 50ms)"),
    CONFIG_FLAG,
    FLAG("record", FLAG_PATH, record, "F", "save the play as a scenario, with its goldens"),
    FLAG("out", FLAG_PATH, out, "DIR", "where shots go (default play-out)"),
    GLOBALS_FLAG,
    {0},
};

const Command play_command = {"play", "GAME", "Play in the terminal", 1, 1, flags, run};
