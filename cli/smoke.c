#include "cli.h"

#include <stdlib.h>

static bool write_shots(const Arguments *arguments, const proctor_report *report) {
    const char *folder = arguments->out ? arguments->out : "smoke-out";
    proctor_error error;
    char *names = proctor_report_write_shots(report, folder, arguments->svg, &error);
    if (!names) return complain_of(&error), false;
    size_t shots = 0;
    while (proctor_report_shot_name(report, shots)) shots++;
    if (!arguments->json) printf("%ssmoke: %zu shots → %s\n", names, shots, folder);
    free(names);
    return !arguments->cast ||
           save_text(arguments->cast, proctor_report_render(report, PROCTOR_ASCIICAST));
}

static int show(const Arguments *arguments, const proctor_report *report) {
    bool passed = proctor_report_status(report) != PROCTOR_FAIL,
         done = !passed || write_shots(arguments, report);
    if (arguments->json)
        done &= print_text(stdout, proctor_report_render(report, PROCTOR_JSON));
    else if (!passed)
        done &= print_text(stderr, proctor_report_render(report, text_format(stderr)));
    if (arguments->html)
        done &= save_text(arguments->html, proctor_report_render(report, PROCTOR_HTML));
    return !done ? EXIT_UNJUDGED : passed ? EXIT_PASSED : EXIT_FAILED;
}

static int run(const Arguments *arguments) {
    proctor_error error;
    const char *path = arguments->operands.items[0];
    proctor_script *script = arguments->script ? proctor_script_load(arguments->script, &error)
                                               : proctor_script_beside(path, &error);
    proctor_game *game = script ? proctor_game_load_for(path, script, &error) : NULL;
    proctor_report *report =
        game ? proctor_smoke(game, script, arguments->cast || arguments->html, &error) : NULL;
    int code = report ? show(arguments, report) : complain_of(&error);
    proctor_report_free(report);
    proctor_game_free(game);
    proctor_script_free(script);
    return code;
}

static const Flag flags[] = {
    FLAG("script", FLAG_PATH, script, "F", "the script (default: smoke.yaml beside the game)"),
    FLAG("out", FLAG_PATH, out, "DIR", "where the shots go (default smoke-out)"),
    FLAG("svg", FLAG_SWITCH, svg, "", "write each shot as an .svg too"),
    FLAG("cast", FLAG_PATH, cast, "F", "write the first seat's screen as an asciicast"),
    JSON_FLAG,
    HTML_FLAG,
    {0},
};

const Command smoke_command = {"smoke", "GAME", "Run smoke.yaml and write its shots", 1, 1,
                               flags,   run};
