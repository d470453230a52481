// The first seat's screen over time, in asciinema's version 2 format.
#include "arcade/screen.h"
#include "report/report.h"

// Inputs take no game time, so each change is held for long enough to be seen.
#define SHORTEST_HOLD 0.04
#define LONGEST_HOLD 3.0
// A player that loops would otherwise never show the last screen.
#define FINAL_HOLD 1.0

#define HIDE_CURSOR "\x1b[?25l"
#define SHOW_CURSOR "\x1b[?25h"

static void add_output(Buffer *out, double clock, Bytes text) {
    json_add(out, json_pack("[fso]", clock, "o", json_text(text)),
             JSON_COMPACT | JSON_REAL_PRECISION(9));
}

static Colour colour_from(const json_t *number) { return colour_of(json_integer_value(number)); }

static void add_row(Buffer *out, size_t row, const json_t *runs) {
    buffer_printf(out, "\x1b[%zu;1H", row + 1);
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        Cell cell = {.foreground = colour_from(json_array_get(run, 2)),
                     .background = colour_from(json_array_get(run, 3)),
                     .style = (uint8_t)json_integer_value(json_array_get(run, 4))};
        cell_add_escape(out, &cell);
        buffer_add(out, json_bytes(json_array_get(run, 0)));
    }
}

void asciicast_add(Buffer *out, const Report *report) {
    json_t *timeline = json_parse(buffer_bytes(&report->timeline), NULL), *shown = NULL;
    const json_t *moments = json_object_get(timeline, "moments"),
                 *rows = json_object_get(timeline, "rows");
    json_add(out,
             timeline ? json_pack("{si si si ss}", "version", 2, "width", COLUMNS, "height", ROWS,
                                  "title", report->name)
                      : NULL,
             JSON_COMPACT);
    double clock = 0, last = 0;
    for (size_t i = 0; i < json_array_size(moments); i++) {
        const json_t *moment = json_array_get(moments, i);
        json_t *screen = json_array_get(json_object_get(moment, "screens"), 0);
        Buffer changes = {0};
        for (size_t row = 0; row < json_array_size(screen); row++) {
            json_t *place = json_array_get(screen, row);
            if (!json_equal(place, json_array_get(shown, row)))
                add_row(&changes, row, json_array_get(rows, (size_t)json_integer_value(place)));
        }
        double time = json_number_value(json_object_get(moment, "time"));
        if (changes.size) {
            buffer_put(&changes, shown ? "\x1b[0m" : "\x1b[0m" HIDE_CURSOR);
            clock += shown ? MIN(MAX(time - last, SHORTEST_HOLD), LONGEST_HOLD) : 0;
            add_output(out, clock, buffer_bytes(&changes));
            shown = screen, last = time;
        }
        out->failed |= changes.failed;
        buffer_free(&changes);
    }
    add_output(out, clock + FINAL_HOLD, bytes_of(SHOW_CURSOR));
    json_decref(timeline);
}
