// Whatever a game passes as a result, a frame, a log or a store entry ends in a report.
#include "fuzz.h"
#include "scenario/report.h"

enum { SEATS = 3, MOST_INPUTS = 16 };

FUZZ(input) {
    Script *script = script_new();
    require(script);
    script->room.first_seats = script->room.seats_used = SEATS;
    script->asserts = true;
    for (Reader reader = reader_of(input);
         reader_more(&reader) && script->steps.count < MOST_INPUTS;) {
        uint8_t choice = read_u8(&reader);
        Input relayed = {.key = choice, .trailing = read_sized(&reader, 1)};
        require(vector_push(&script->steps, input_step(choice / 8 % SEATS, relayed)));
    }
    require_renders(proctor_run(relay_game(), script, NULL));
    proctor_script_free(script);
}
