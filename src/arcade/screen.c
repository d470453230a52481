#include "arcade/screen.h"

#include <stdlib.h>

enum { KNOWN_STYLES = STYLE_BOLD | STYLE_DIM | STYLE_UNDERLINE | STYLE_REVERSE };

const char *const style_names[] = {"bold", "dim", "underline", "reverse", NULL};

static void add_rune(Buffer *out, uint32_t rune) {
    text_add_rune(out, rune_is_control(rune) ? REPLACEMENT_CHARACTER : rune);
}

// The kit holds runes as signed numbers, so one with its top bit set counts as below a space.
void cell_add_text(Buffer *out, const Cell *cell) {
    add_rune(out, (int32_t)cell->runes[0] < ' ' ? ' ' : cell->runes[0]);
    for (size_t i = 1; i < COUNT(cell->runes) && cell->runes[i]; i++) add_rune(out, cell->runes[i]);
}

static void add_colour_escape(Buffer *out, int layer, Colour colour) {
    if (colour.set)
        buffer_printf(out, ";%d;2;%d;%d;%d", layer, colour.red, colour.green, colour.blue);
}

void cell_add_escape(Buffer *out, const Cell *cell) {
    static const char *const codes[] = {";1", ";2", ";4", ";7"};
    buffer_put(out, "\x1b[0");
    for (size_t bit = 0; bit < COUNT(codes); bit++)
        if (cell->style >> bit & 1) buffer_put(out, codes[bit]);
    add_colour_escape(out, 38, cell->foreground);
    add_colour_escape(out, 48, cell->background);
    buffer_byte(out, 'm');
}

static Label colour_label(const char *layer, Colour colour) {
    if (!colour.set) return (Label){""};
    return label_printf(" %s #%02x%02x%02x", layer, colour.red, colour.green, colour.blue);
}

bool colour_parse(Bytes text, Colour *colour) {
    Label digits = label_printf("%.*s", BYTES_FORMAT(bytes_after(text, 1)));
    *colour = colour_of(strtol(digits.text, NULL, 16));
    return text.size == 7 && text.data[0] == '#' &&
           strspn(digits.text, "0123456789abcdefABCDEF") == 6;
}

Label cell_style_label(const Cell *cell) {
    Label words = label_printf("%s%s", colour_label("fg", cell->foreground).text,
                               colour_label("bg", cell->background).text);
    for (int bit = 0; style_names[bit]; bit++)
        if (cell->style >> bit & 1) words = label_printf("%s %s", words.text, style_names[bit]);
    return label_printf("%s", *words.text ? words.text + 1 : "plain");
}

Label cell_text_label(const Cell *cell) {
    // Three runes always fit, so nothing is allocated and a comparison of labels cannot go wrong.
    uint8_t room[sizeof cell->runes + 1];
    Buffer text = {room, 0, sizeof room};
    cell_add_text(&text, cell);
    return cell->continuation ? label_printf("(continuation)") : text_label(buffer_bytes(&text));
}

Label cell_label(const Cell *cell) {
    return label_printf("%s %s", cell_text_label(cell).text, cell_style_label(cell).text);
}

bool cells_styled_alike(const Cell *a, const Cell *b) {
    return memcmp(&a->foreground, &b->foreground, sizeof(Colour)) == 0 &&
           memcmp(&a->background, &b->background, sizeof(Colour)) == 0 &&
           !((a->style ^ b->style) & KNOWN_STYLES);
}

bool cells_look_alike(const Cell *a, const Cell *b) {
    if (a->continuation || b->continuation) return a->continuation == b->continuation;
    return cells_styled_alike(a, b) && (!memcmp(a->runes, b->runes, sizeof a->runes) ||
                                        !strcmp(cell_text_label(a).text, cell_text_label(b).text));
}

static bool is_ascii(const Cell *cell) {
    return cell->runes[0] < 0x7F && !cell->runes[1] && !cell->continuation;
}

int screen_run_end(const Frame *frame, int row, int column, Buffer *text) {
    int first = row * COLUMNS + column, end = first + 1, limit = (row + 1) * COLUMNS;
    const Cell *cell = frame_cell(frame, first);
    text->size = 0;
    if (!cell->continuation) cell_add_text(text, cell);
    for (; end < limit && is_ascii(cell) && is_ascii(frame_cell(frame, end)) &&
           cells_styled_alike(cell, frame_cell(frame, end));
         end++)
        cell_add_text(text, frame_cell(frame, end));
    while (end < limit && frame_cell(frame, end)->continuation) end++;
    return end - row * COLUMNS;
}

static bool is_blank(const Cell *cell) {
    return cell->continuation ||
           ((cell->runes[0] == 0 || cell->runes[0] == ' ') && !cell->runes[1]);
}

void screen_add_text_row(Buffer *out, const Frame *frame, int row) {
    int first = row * COLUMNS, end = first + COLUMNS;
    while (end > first && is_blank(frame_cell(frame, end - 1))) end--;
    for (int index = first; index < end; index++)
        if (!frame_cell(frame, index)->continuation) cell_add_text(out, frame_cell(frame, index));
}

void screen_add_ansi_row(Buffer *out, const Frame *frame, int row) {
    const Cell *last = NULL;
    for (int column = 0; column < COLUMNS; column++) {
        const Cell *cell = frame_cell(frame, row * COLUMNS + column);
        if (cell->continuation) continue;
        if (!last || !cells_styled_alike(cell, last)) cell_add_escape(out, cell);
        cell_add_text(out, cell);
        last = cell;
    }
    buffer_put(out, "\x1b[0m");
}

static void add_rows(Buffer *out, const Frame *frame,
                     void (*add_row)(Buffer *, const Frame *, int)) {
    for (int row = 0; row < ROWS; row++) {
        add_row(out, frame, row);
        buffer_byte(out, '\n');
    }
}

void screen_add_text(Buffer *out, const Frame *frame) { add_rows(out, frame, screen_add_text_row); }
void screen_add_ansi(Buffer *out, const Frame *frame) { add_rows(out, frame, screen_add_ansi_row); }
