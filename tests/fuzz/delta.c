// A delta that parses stays inside the grid, keeps the frame's hash current, and can be shown.
#include "arcade/screen.h"
#include "fuzz.h"

FUZZ(input) {
    Delta delta;
    if (delta_parse(input, &delta)) return;
    require(delta.cells <= CELLS);
    Frame *frame = NULL;
    require(frame_own(&frame));
    frame_hash(frame);
    frame_apply(frame, delta);
    uint64_t kept = frame_hash(frame);
    frame->hashed_rows = 0;
    require(kept == frame_hash(frame));
    Buffer text = {0};
    screen_add_text(&text, frame);
    require_showable(buffer_text(&text));
    screen_add_ansi(&text, frame);
    require(text_is_utf8(buffer_bytes(&text)));
    buffer_free(&text);
    frame_assign(&frame, NULL);
}
