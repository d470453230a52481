// Any text is refused, or is a golden that is the same once written and read again.
#include "arcade/screen.h"
#include "fuzz.h"
#include "suite/golden_file.h"

enum { SCREENS_COMPARED = 4 };

static void check_round_trip(Shot first) {
    Shot second = {0};
    Buffer text = {0};
    first.screens.count = MIN(first.screens.count, SCREENS_COMPARED);
    golden_write(&text, &first);
    require_showable(buffer_text(&text));
    require(golden_read(&second, "a", buffer_bytes(&text), NULL));
    require(first.screens.count == second.screens.count);
    for (size_t i = 0; i < first.screens.count; i++) {
        const Screen *was = &first.screens.items[i], *is = &second.screens.items[i];
        require(was->seat == is->seat);
        for (int cell = 0; cell < CELLS; cell++)
            require(cells_look_alike(&was->frame->cells[cell], &is->frame->cells[cell]));
    }
    buffer_free(&text);
    shot_free(&second);
}

FUZZ(input) {
    Shot shot = {0};
    Error error;
    if (golden_read(&shot, "a", input, &error))
        check_round_trip(shot);
    else
        require_showable(error.message);
    shot_free(&shot);
}
