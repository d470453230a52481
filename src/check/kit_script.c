#include "check/kit_script.h"

Script *kit_script(const Game *game, Error *error) {
    const Step wake = step_of(STEP_WAKE, 0), pause = step_of(STEP_PAUSE, ARCADE_HEARTBEAT);
    const struct {
        int seats; // that the game must allow for the step to be taken
        Step step;
    } steps[] = {
        {1, seat_step(STEP_JOIN, 0)},
        {2, seat_step(STEP_JOIN, 1)},
        {1, input_step(0, key_input(KEY_ENTER))},
        {1, wake},
        {1, pause},
        {1, wake},
        {2, input_step(1, rune_input(' '))},
        {2, wake},
        {1, step_of(STEP_HIBERNATE, 0)},
        {1, input_step(0, rune_input(' '))},
        {1, pause},
        {1, wake},
        {2, seat_step(STEP_LEAVE, 1)},
        {2, wake},
        {2, seat_step(STEP_JOIN, 1)},
        {2, wake},
    };
    Script *script = proctor_script_new(error);
    for (size_t i = 0; script && i < COUNT(steps); i++) {
        if (steps[i].seats > game_most_seats(game) || vector_push(&script->steps, steps[i].step))
            continue;
        proctor_script_free(script);
        return fail_memory(error), NULL;
    }
    return script;
}
