// A screen as a picture. Each run of cells is stretched to its columns, so any font keeps the grid.
#include "arcade/screen.h"
#include "report/report.h"

enum {
    CELL_WIDTH = 9,
    CELL_HEIGHT = 18,
    BASELINE = 14,
    MARGIN = 8,
    INK = 0xD0D0D0,
    PAPER = 0x101418
};

static void add_run(Buffer *shapes, Buffer *words, const Cell *cell, Bytes text, int x, int y,
                    int width) {
    int ink = cell->foreground.set ? (int)colour_number(cell->foreground) : INK;
    int paper = cell->background.set ? (int)colour_number(cell->background) : PAPER;
    bool reversed = cell->style & STYLE_REVERSE;
    if (reversed || paper != PAPER)
        buffer_printf(shapes,
                      "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"#%06x\"/>\n", x, y,
                      width, CELL_HEIGHT, reversed ? ink : paper);
    if (!text_trim(text).size && !(cell->style & STYLE_UNDERLINE)) return;
    // Chromium keeps spaces only if each element says so itself.
    buffer_printf(words,
                  "<text x=\"%d\" y=\"%d\" textLength=\"%d\" lengthAdjust=\"spacingAndGlyphs\" "
                  "xml:space=\"preserve\" fill=\"#%06x\"%s%s%s>",
                  x, y + BASELINE, width, reversed ? paper : ink,
                  cell->style & STYLE_BOLD ? " font-weight=\"bold\"" : "",
                  cell->style & STYLE_DIM ? " opacity=\"0.6\"" : "",
                  cell->style & STYLE_UNDERLINE ? " text-decoration=\"underline\"" : "");
    markup_add_text(words, text);
    buffer_put(words, "</text>\n");
}

void svg_add_screen(Buffer *out, const Frame *frame) {
    Buffer words = {0}, text = {0};
    int width = COLUMNS * CELL_WIDTH + 2 * MARGIN, height = ROWS * CELL_HEIGHT + 2 * MARGIN;
    buffer_printf(out,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                  "viewBox=\"0 0 %d %d\" "
                  "font-family=\"ui-monospace, 'DejaVu Sans Mono', Menlo, Consolas, monospace\" "
                  "font-size=\"15\" shape-rendering=\"crispEdges\">\n"
                  "<rect width=\"100%%\" height=\"100%%\" fill=\"#%06x\"/>\n",
                  width, height, width, height, PAPER);
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0, end; column < COLUMNS; column = end) {
            end = screen_run_end(frame, row, column, &text);
            add_run(out, &words, frame_cell(frame, row * COLUMNS + column), buffer_bytes(&text),
                    MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT,
                    (end - column) * CELL_WIDTH);
        }
    }
    buffer_add(out, buffer_bytes(&words));
    buffer_put(out, "</svg>\n");
    out->failed |= words.failed || text.failed;
    buffer_free(&words);
    buffer_free(&text);
}
