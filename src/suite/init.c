// `init`: a first scenario that passes, made from what the game is seen to draw.
#include "arcade/screen.h"
#include "base/file.h"
#include "scenario/write_script.h"
#include "suite/case.h"

#include <ctype.h>

enum { LONGEST_PHRASE = 40 };

// The longest stretch of words, since letters are less likely than digits to be a clock.
static Bytes best_phrase(Bytes screen) {
    Bytes best = {0};
    for (size_t start = 0, end; start < screen.size; start = end + 1) {
        const uint8_t *at = screen.data;
        for (end = start;
             end < screen.size && end - start < LONGEST_PHRASE &&
             (isalpha(at[end]) || (end > start && at[end] == ' ' && at[end - 1] != ' '));)
            end++;
        Bytes phrase = text_trim(bytes_at(at + start, end - start));
        if (phrase.size > best.size) best = phrase;
    }
    return best;
}

static bool describe_opening(const Game *game, Script *script, Buffer *expectation, Error *error) {
    Runner *runner = runner_new(
        (Subject){game, NULL}, script,
        (RunOptions){.verdicts = scenario_verdicts(script), .stop_at = ALL_VERDICTS}, error);
    if (!runner) return false;
    runner_run(runner);
    Verdict kind = 0;
    while (kind < FINDING_KINDS && runner->findings[kind].status != PROCTOR_FAIL) kind++;
    bool passed =
        runner->broken
            ? fail(error, "%s", runner->error.message)
            : kind == FINDING_KINDS ||
                  fail(error, "%s fails in its first second (%s: %s); proctor check says more",
                       game->path, finding_name(kind), buffer_text(&runner->findings[kind].detail));
    Buffer screen = {0};
    screen_add_text(&screen, room_screen(runner_room(runner), 0));
    Bytes phrase = best_phrase(buffer_bytes(&screen));
    buffer_put(expectation, "  - expect:\n      fault: none\n");
    if (phrase.size)
        buffer_put(expectation, "      text: "), text_add_quoted(expectation, phrase),
            buffer_byte(expectation, '\n');
    buffer_free(&screen);
    runner_free(runner);
    return passed;
}

bool proctor_init(const Game *game, const char *path, Error *error) {
    if (file_exists(path)) return fail(error, "%s already exists", path);
    Script *script = script_new();
    if (!script) return fail_memory(error);
    script->room.seed = 1;
    script->room.first_seats = script->room.seats_used =
        MIN(MAX(game->meta.min_players, 1), game_most_seats(game));
    if (game_is_playable(game)) script->heartbeat = game->meta.heartbeat;
    Buffer expectation = {0}, text = {0};
    bool made = vector_push(&script->steps,
                            step_of(STEP_ADVANCE, (SECOND + script->heartbeat - 1) /
                                                      script->heartbeat * script->heartbeat))
                    ? describe_opening(game, script, &expectation, error)
                    : fail_memory(error);
    if (made) {
        script_write(&text, script,
                     path_from(&script->pool, path_folder(&script->pool, path), game->path),
                     "the game starts and shows its first screen");
        buffer_add(&text, buffer_bytes(&expectation));
        buffer_put(&text, "  # Go on from here; proctor test --update writes a shot's golden.\n  # "
                          "- key: enter\n  # - advance: 1s\n  # - shot: playing\n");
        text.failed |= expectation.failed || script->pool.failed;
        made = file_write(path, &text, error);
    }
    buffer_free(&expectation);
    buffer_free(&text);
    proctor_script_free(script);
    return made;
}
