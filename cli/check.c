#include "cli.h"

static int run(const Arguments *arguments) {
    if (arguments->quick && (arguments->full || arguments->soak.given))
        return complain(
            "--quick runs only the kit's script, so it does not go with --full or --soak");
    proctor_check_options options = {
        .quick = arguments->quick,
        .full = arguments->full,
        .strict = arguments->strict,
        .keep_globals = arguments->keep_globals,
        .require_leaderboard = arguments->require_leaderboard,
        .record = arguments->html,
        .soak = arguments->soak.given ? &arguments->soak.value : NULL,
        .out = arguments->out,
        .observer = terminal_observer(arguments),
    };
    proctor_error error;
    return conclude(
        arguments,
        proctor_check(arguments->operands.items, arguments->operands.count, &options, &error),
        &error);
}

static const Flag flags[] = {
    FLAG("quick", FLAG_SWITCH, quick, "", "run only the kit's script"),
    FLAG("full", FLAG_SWITCH, full, "", "fill every seat, not just the first 64"),
    FLAG("soak", FLAG_DURATION, soak, "D",
         "the longest that a soak may go on, in game time (default 1h)"),
    FLAG("strict", FLAG_SWITCH, strict, "", "make warnings fail"),
    GLOBALS_FLAG,
    FLAG("require-leaderboard", FLAG_SWITCH, require_leaderboard, "",
         "fail a game that declares no leaderboard"),
    FLAG("out", FLAG_PATH, out, "DIR", "save a scenario that reproduces each finding"),
    JSON_FLAG,
    JUNIT_FLAG,
    HTML_FLAG,
    {0},
};

const Command check_command = {"check", "GAME...", "Judge games with no script", 1, SIZE_MAX,
                               flags,   run};
