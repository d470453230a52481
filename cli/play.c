#include "play.h"
#include "terminal.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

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

static bool write_shots(const Arguments *arguments, const proctor_report *report) {
    if (!proctor_report_shot_name(report, 0)) return true;
    const char *folder = arguments->out ? arguments->out : "play-out";
    proctor_error error;
    char *names = proctor_report_write_shots(report, folder, false, &error);
    if (!names) return complain_of(&error), false;
    printf("shots are in %s\n", folder);
    free(names);
    return true;
}

// The report costs a replay, so it is made only if it has something to give.
static int report_on(const Arguments *arguments, Play *play) {
    proctor_error error;
    proctor_play_state state;
    proctor_session_state(play->session, &state);
    if (!state.verdict && !play->shots) return EXIT_PASSED;
    proctor_report *report = proctor_session_report(play->session, &error);
    if (!report) return complain_of(&error);
    bool done = write_shots(arguments, report);
    if (state.verdict)
        done &= print_text(stdout, proctor_report_render(report, text_format(stdout)));
    bool failed = proctor_report_status(report) == PROCTOR_FAIL;
    proctor_report_free(report);
    return !done ? EXIT_UNJUDGED : failed ? EXIT_FAILED : EXIT_PASSED;
}

static int finish(const Arguments *arguments, Play *play) {
    proctor_error error;
    int code = report_on(arguments, play);
    if (!arguments->record) return code;
    if (!proctor_session_save(play->session, arguments->record, &error)) return complain_of(&error);
    printf("recorded %s; proctor test replays it\n", arguments->record);
    return code;
}

// Asked before the play, which would be lost by finding out afterwards.
static bool can_create(const char *path) {
    char copy[PATH_MAX];
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) return errno = EISDIR, false;
    snprintf(copy, sizeof copy, "%s", path);
    char *folder = dirname(copy);
    while (stat(folder, &status) != 0) {
        if (errno != ENOENT) return false;
        folder = dirname(folder);
    }
    if (!S_ISDIR(status.st_mode)) return errno = ENOTDIR, false;
    return access(folder, W_OK) == 0;
}

static int run(const Arguments *arguments) {
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) return complain("play needs a terminal");
    if (arguments->record && !can_create(arguments->record))
        return complain("%s: %s", arguments->record, strerror(errno));
    terminal_catch_signals();
    Play play = {.path = arguments->operands.items[0]};
    int64_t loaded = play_stamp(play.path);
    play.game = proctor_game_load(play.path, &play.notice);
    if (!play.game) return complain_of(&play.notice);
    proctor_script *setup = make_setup(arguments, play.game);
    play.session = setup ? proctor_session_open(play.game, setup, &play.notice) : NULL;
    int code = setup && !play.session ? complain_of(&play.notice) : EXIT_UNJUDGED;
    if (play.session) {
        bool taken = terminal_take();
        if (taken) play_loop(&play, loaded);
        terminal_give_back();
        code = taken ? finish(arguments, &play) : complain("cannot take over the terminal");
    }
    proctor_session_free(play.session);
    proctor_script_free(setup);
    proctor_game_free(play.game);
    return code;
}

static const Flag flags[] = {
    FLAG("seats", FLAG_COUNT, seats, "N",
         "how many seats you play, up to the game's most (default 1)"),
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
