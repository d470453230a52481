#include "cli.h"

// The verdicts on loading say why there is no metadata.
static int explain(const proctor_game *game) {
    proctor_error error;
    proctor_report *report = proctor_inspect(game, &error);
    if (!report) return complain_of(&error);
    bool failed = proctor_report_status(report) == PROCTOR_FAIL;
    bool printed =
        print_text(stderr, failed ? proctor_report_render(report, text_format(stderr)) : NULL);
    proctor_report_free(report);
    return printed ? EXIT_FAILED : EXIT_UNJUDGED;
}

static int run(const Arguments *arguments) {
    proctor_error error;
    proctor_game *game = proctor_game_load(arguments->operands.items[0], &error);
    if (!game) return complain_of(&error);
    char *meta = proctor_game_meta(game);
    int code = meta ? (print_text(stdout, meta), EXIT_PASSED) : explain(game);
    proctor_game_free(game);
    return code;
}

static const Flag flags[] = {
    FLAG("json", FLAG_SWITCH, json, "", "changes nothing: the output is always JSON"), {0}};

const Command meta_command = {"meta", "GAME", "Print a game's metadata as JSON", 1, 1, flags, run};
