// Plays a few steps of a game through the library, and prints the screen and the verdicts.
#include <proctor/proctor.h>

#include <stdio.h>
#include <stdlib.h>

static proctor_report *play(const proctor_game *game, proctor_error *error) {
    static const proctor_step steps[] = {
        {PROCTOR_JOIN, .seat = 0},
        {PROCTOR_KEY, .seat = 0, .key = PROCTOR_KEY_ENTER},
        {PROCTOR_SNAPSHOT_RESTORE},
        {PROCTOR_ADVANCE, .nanoseconds = 1000000000},
        {PROCTOR_WAKE},
        {PROCTOR_SHOT, .name = "after"},
    };
    proctor_script *script = proctor_script_new(error);
    bool ready = script;
    for (size_t i = 0; ready && i < sizeof steps / sizeof *steps; i++)
        ready = proctor_script_add(script, steps[i], error);
    proctor_report *report = ready ? proctor_run(game, script, error) : NULL;
    proctor_script_free(script);
    return report;
}

int main(int count, char **arguments) {
    proctor_error error = {"usage: embed GAME"};
    proctor_game *game = count == 2 ? proctor_game_load(arguments[1], &error) : NULL;
    proctor_report *report = game ? play(game, &error) : NULL;
    proctor_game_free(game);
    if (!report) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }

    char *screen = proctor_report_shot(report, 0, 0, PROCTOR_TEXT);
    if (screen) fputs(screen, stdout);
    free(screen);

    proctor_verdict verdict;
    for (size_t i = 0; proctor_report_verdict(report, i, &verdict); i++)
        printf("%s: %s\n", verdict.name, verdict.status == PROCTOR_PASS ? "pass" : verdict.detail);
    bool failed = proctor_report_status(report) == PROCTOR_FAIL;
    proctor_report_free(report);
    return failed;
}
