#include "suite/golden_file.h"

#include "arcade/screen.h"
#include "base/lines.h"

#define GOLDEN_HEADING "proctor golden "
enum { GOLDEN_FORMAT = 1 };

static void write_notes(Buffer *out, const Cell *cells) {
    for (int column = 0, end; column < COLUMNS; column = end) {
        for (end = column + 1; end < COLUMNS && cells[end].continuation;) end++;
        const Cell *cell = &cells[column];
        int runes = cell->continuation ? 0 : !cell->runes[1] ? 1 : cell->runes[2] ? 3 : 2;
        if (runes != 1 || end - column != 1)
            buffer_printf(out, "   glyph %d: %d runes, %d columns\n", column, runes, end - column);
    }
    for (int column = 0, end; column < COLUMNS; column = end) {
        for (end = column + 1; end < COLUMNS && (cells[end].continuation ||
                                                 cells_styled_alike(&cells[end], &cells[column]));)
            end++;
        if (!cells_styled_alike(&cells[column], frame_cell(NULL, 0)))
            buffer_printf(out, "   style %d-%d: %s\n", column, end - 1,
                          cell_style_label(&cells[column]).text);
    }
}

static void write_screen(Buffer *out, const Frame *frame) {
    for (int row = 0; row < ROWS; row++) {
        size_t start = out->size;
        buffer_printf(out, "%2d |", row);
        screen_add_text_row(out, frame, row);
        buffer_put(out, "|\n");
        write_notes(out, &frame->cells[(size_t)row * COLUMNS]);
        if (out->size - start == strlen("00 ||\n")) out->size = start;
    }
}

void golden_write(Buffer *out, const Shot *shot) {
    const Screen *screens = shot->screens.items;
    buffer_printf(out, GOLDEN_HEADING "%d\n", GOLDEN_FORMAT);
    for (size_t i = 0, end; i < shot->screens.count; i = end) {
        buffer_put(out, "\nseat");
        for (end = i; end < shot->screens.count &&
                      frame_first_difference(screens[i].frame, screens[end].frame) == CELLS;
             end++)
            buffer_printf(out, " %d", screens[end].seat);
        buffer_byte(out, '\n');
        write_screen(out, screens[i].frame);
    }
}

typedef struct {
    Shot *shot;
    Frame *frame; // the shot holds the references
    Cell *cells;  // of the row being read
    Bytes text;
    uint8_t runes[COLUMNS];
    bool out_of_memory;
} Reading;

// A row's text can only be placed once its notes have said how long each glyph is.
static bool finish_row(Reading *reading) {
    for (int column = 0; reading->cells && column < COLUMNS; column++)
        for (int i = 0; !reading->cells[column].continuation && i < reading->runes[column] &&
                        reading->text.size;
             i++)
            reading->cells[column].runes[i] = text_next_rune(&reading->text);
    reading->cells = NULL;
    return !reading->text.size;
}

static bool take_number(Bytes *line, char end, int most, int *number) {
    int64_t value;
    bool taken =
        text_to_integer(text_trim(bytes_split(line, end)), &value) && value >= 0 && value <= most;
    *number = taken ? (int)value : 0;
    return taken;
}

static bool read_seats(Reading *reading, Bytes line) {
    Frame *frame = NULL;
    bool read = finish_row(reading) && line.size && !(reading->out_of_memory = !frame_own(&frame));
    for (int seat; read && line.size;) {
        read =
            take_number(&line, ' ', MOST_SEATS - 1, &seat) &&
            reading->shot->screens.count < MOST_SEATS &&
            !(reading->out_of_memory = !vector_push(&reading->shot->screens, (Screen){seat, NULL}));
        if (read)
            frame_assign(&reading->shot->screens.items[reading->shot->screens.count - 1].frame,
                         reading->frame = frame);
    }
    frame_assign(&frame, NULL);
    return read;
}

static bool read_row(Reading *reading, Bytes line) {
    int row;
    if (!finish_row(reading) || !reading->frame || !take_number(&line, '|', ROWS - 1, &row) ||
        !line.size || line.data[line.size - 1] != '|')
        return false;
    reading->cells = &reading->frame->cells[(size_t)row * COLUMNS];
    reading->text = bytes_first(line, line.size - 1);
    memset(reading->runes, 1, sizeof reading->runes);
    return true;
}

static bool read_glyph(Reading *reading, Bytes line) {
    int column, runes, columns;
    if (!take_number(&line, ':', COLUMNS - 1, &column) || !take_number(&line, 'r', 3, &runes))
        return false;
    bytes_split(&line, ',');
    if (!take_number(&line, 'c', COLUMNS - column, &columns)) return false;
    reading->runes[column] = (uint8_t)runes;
    for (int i = runes ? 1 : 0; i < columns; i++) reading->cells[column + i].continuation = 1;
    return true;
}

static bool read_style(Reading *reading, Bytes line) {
    int first, last;
    Cell style = {0};
    if (!take_number(&line, '-', COLUMNS - 1, &first) ||
        !take_number(&line, ':', COLUMNS - 1, &last))
        return false;
    for (line = text_trim(line); line.size;) {
        Bytes word = bytes_split(&line, ' ');
        int bit = text_lookup(word, style_names);
        Colour *colour = bytes_are(word, "fg")   ? &style.foreground
                         : bytes_are(word, "bg") ? &style.background
                                                 : NULL;
        if (bit >= 0)
            style.style |= (uint8_t)(1 << bit);
        else if (!colour || !colour_parse(bytes_split(&line, ' '), colour))
            return false;
    }
    for (Cell *cell = reading->cells + first; cell <= reading->cells + last; cell++)
        cell->foreground = style.foreground, cell->background = style.background,
        cell->style = style.style;
    return true;
}

static bool read_line(Reading *reading, Bytes line) {
    Bytes rest = line, word = bytes_split(&rest, ' ');
    if (bytes_are(word, "seat")) return read_seats(reading, rest);
    if (bytes_are(word, "glyph")) return reading->cells && read_glyph(reading, rest);
    if (bytes_are(word, "style")) return reading->cells && read_style(reading, rest);
    return !line.size || read_row(reading, line);
}

bool golden_read(Shot *shot, const char *path, Bytes text, Error *error) {
    Lines lines = {text, 0};
    if (!lines_take_heading(&lines, path, GOLDEN_HEADING, GOLDEN_FORMAT, error)) return false;
    Reading reading = {.shot = shot};
    bool read = true;
    for (Bytes line; read && lines_next(&lines, &line);) read = read_line(&reading, line);
    if (reading.out_of_memory) return fail_memory(error);
    return (read && finish_row(&reading)) ||
           fail(error, "%s:%d: not a line of a golden, or its row is too long", path, lines.number);
}
