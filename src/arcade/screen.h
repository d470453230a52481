// A frame as text, byte for byte as the kit writes its shots, except that a control character that
// the kit would write raw becomes U+FFFD. A null frame is blank.
#pragma once

#include "arcade/frame.h"
#include "base/text.h"

// The cell's grapheme, whether or not it continues another.
void cell_add_text(Buffer *out, const Cell *cell);

// The escape sequence that sets the cell's colours and attributes.
void cell_add_escape(Buffer *out, const Cell *cell);

// "fg #ffc800 bold", or "plain".
Label cell_style_label(const Cell *cell);

// Its grapheme, quoted; and that with its style.
Label cell_text_label(const Cell *cell);
Label cell_label(const Cell *cell);

// Whether two cells have the same colours and known attributes.
bool cells_styled_alike(const Cell *a, const Cell *b);

// Whether a player could tell them apart.
bool cells_look_alike(const Cell *a, const Cell *b);

// Puts in `text` the cells from `column` that can be drawn as one: ASCII in one style, or a single
// other glyph. Returns the column after them.
int screen_run_end(const Frame *frame, int row, int column, Buffer *text);

// 0xRRGGBB, or -1 if it is not set.
static inline int64_t colour_number(Colour colour) {
    return colour.set ? colour.red << 16 | colour.green << 8 | colour.blue : -1;
}

// "#rrggbb".
bool colour_parse(Bytes text, Colour *colour);

// The other way from colour_number.
static inline Colour colour_of(int64_t number) {
    return number < 0
               ? (Colour){0}
               : (Colour){1, (uint8_t)(number >> 16), (uint8_t)(number >> 8), (uint8_t)number};
}

// A row without its newline.
void screen_add_text_row(Buffer *out, const Frame *frame, int row);
void screen_add_ansi_row(Buffer *out, const Frame *frame, int row);

// 24 lines.
void screen_add_text(Buffer *out, const Frame *frame);
void screen_add_ansi(Buffer *out, const Frame *frame);

// The names of the attributes, by bit; null-terminated.
extern const char *const style_names[];
