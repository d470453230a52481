// What is in the cells that a delta changed: code points, padding and widths.
#include "verdict/judge.h"

#include "arcade/screen.h"

#include <utf8proc.h>

enum { FIRST_WIDE_RUNE = 0x1100 };

static void locate(Finding *finding, const Event *event, uint64_t site) {
    if (!finding) return;
    if (event->seat >= 0) finding->seat = event->seat;
    finding->site = site;
    frame_assign(&finding->screens[0], event->frame);
}

// The arcade draws a base below U+0020 as a space, and stops a cluster at its first zero.
static void check_content(Judge *judge, const Event *event, int index, Cell cell) {
    const char *problem = cell.padding ? "non-zero padding" : NULL;
    uint32_t value = cell.padding;
    for (size_t i = 0; i < COUNT(cell.runes) && !problem; i++) {
        value = cell.runes[i];
        bool written = cell.continuation != 1 && (i == 0 ? value >= ' ' : value && cell.runes[1]);
        if (!rune_is_valid(value))
            problem = "an invalid code point";
        else if (written && rune_is_control(value))
            problem = "a control character that would reach the terminal";
    }
    if (problem)
        locate(judge_breach(judge, VERDICT_CELL_CONTENT, PROCTOR_FAIL,
                            "the cell at row %d, column %d holds %s (0x%02X)", index / COLUMNS,
                            index % COLUMNS, problem, (unsigned)value),
               event, (uint8_t)problem[1]);
}

static void check_width(Judge *judge, const Event *event, int index) {
    const Cell *cell = &event->frame->cells[index];
    int row = index / COLUMNS, column = index % COLUMNS, columns = 1;
    while (column + columns < COLUMNS && cell[columns].continuation) columns++;
    uint32_t rune = cell->runes[0];
    if (cell->continuation) {
        if (column == 0)
            locate(judge_breach(judge, VERDICT_GLYPH_WIDTH, PROCTOR_WARN,
                                "row %d starts with the second half of a wide glyph", row),
                   event, 0);
        return;
    }
    if (columns == 1 && rune < FIRST_WIDE_RUNE) return;
    // A code point newer than our Unicode tables gets the benefit of the doubt.
    if (!rune_is_valid(rune) || utf8proc_category((int32_t)rune) == UTF8PROC_CATEGORY_CN) return;
    int width = utf8proc_charwidth((int32_t)rune) == 2 ? 2 : 1;
    if (width == columns || judge->breached & ONLY(VERDICT_GLYPH_WIDTH)) return;
    Finding *finding = judge_breach(
        judge, VERDICT_GLYPH_WIDTH, PROCTOR_WARN,
        "U+%04X %s at row %d, column %d is given %d column%s, but terminals give it %d",
        (unsigned)rune, cell_text_label(cell).text, row, column, columns, plural((uint64_t)columns),
        width);
    locate(finding, event, 0);
    if (finding)
        finding->limit = label_printf("%d", width), finding->measured = label_printf("%d", columns);
}

static bool is_ordinary(const Cell *cell) {
    return !(cell->runes[1] | cell->runes[2] | cell->padding) &&
           (cell->runes[0] < 0x7F || (cell->runes[0] >= 0xA0 && cell->runes[0] < 0xD800));
}

void rule_cells(Judge *judge, const Event *event) {
    Delta delta;
    if (event->kind != EVENT_FRAME || delta_parse(event->value, &delta)) return;
    const Cell *cells = event->frame->cells;
    for (Run run; delta_next_run(&delta, &run);) {
        // A change can also spoil the glyph that ends just before it.
        int before = MAX(run.first - 1, 0);
        while (before % COLUMNS && cells[before].continuation) before--;
        check_width(judge, event, before);
        for (int i = 0, index = run.first; i < run.count; i++, index++) {
            Cell cell = run_cell(&run, i);
            if (!is_ordinary(&cell)) check_content(judge, event, index, cell);
            if (cell.runes[0] >= FIRST_WIDE_RUNE || cell.continuation ||
                (index + 1 < CELLS && cells[index + 1].continuation))
                check_width(judge, event, index);
        }
    }
}
