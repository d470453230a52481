#include "arcade/frame.h"

#include "base/hash.h"

#include <stdlib.h>

void frame_assign(Frame **holder, Frame *frame) {
    if (frame) frame->references++;
    if (*holder && --(*holder)->references == 0) free(*holder);
    *holder = frame;
}

bool frame_own(Frame **holder) {
    if (*holder && (*holder)->references == 1) return true;
    Frame *own = *holder ? malloc(sizeof *own) : calloc(1, sizeof *own);
    if (!own) return false;
    size_t shared = offsetof(Frame, hashed_rows);
    if (*holder) memcpy((char *)own + shared, (char *)*holder + shared, sizeof *own - shared);
    atomic_init(&own->references, 0);
    frame_assign(holder, own);
    return true;
}

uint64_t frame_hash(Frame *frame) {
    for (size_t row = 0; row < ROWS; row++)
        if (!(frame->hashed_rows >> row & 1))
            frame->row_hashes[row] =
                hash_quick(0, bytes_at(frame->cells + row * COLUMNS, COLUMNS * sizeof(Cell)));
    if (frame->hashed_rows != UINT32_MAX) frame->hashed_rows = UINT32_MAX;
    return hash_quick(0, bytes_at(frame->row_hashes, sizeof frame->row_hashes));
}

const Cell *frame_cell(const Frame *frame, int index) {
    static const Cell blank;
    return frame ? &frame->cells[index] : &blank;
}

int frame_first_difference(const Frame *a, const Frame *b) {
    int index = a == b ? CELLS : 0;
    while (index < CELLS && memcmp(frame_cell(a, index), frame_cell(b, index), sizeof(Cell)) == 0)
        index++;
    return index;
}

bool delta_next_run(Delta *delta, Run *run) {
    if (!reader_more(&delta->runs)) return false;
    run->first = read_u16(&delta->runs);
    run->count = read_u16(&delta->runs);
    run->cells = read_bytes(&delta->runs, (size_t)run->count * sizeof(Cell));
    return true;
}

const char *delta_parse(Bytes bytes, Delta *delta) {
    Reader header = reader_of(bytes);
    uint8_t flags = read_u8(&header);
    *delta = (Delta){.keyframe = flags & 1, .epoch = read_u32(&header)};
    int declared = read_u16(&header), rows = read_u8(&header), columns = read_u8(&header);
    if (header.failed) return "it is shorter than a header";
    if (flags > 1) return "it sets a flag that the ABI does not assign";
    if (rows != ROWS || columns != COLUMNS) return "its grid is not 24 rows by 80 columns";
    delta->runs = reader_of(read_rest(&header));

    Delta walk = *delta;
    Run run;
    for (int end = 0; delta_next_run(&walk, &run); end = run.first + run.count, declared--) {
        if (walk.runs.failed) return "its last run is cut short";
        if (run.count == 0) return "it has an empty run";
        if (run.first + run.count > CELLS) return "a run ends past the grid";
        if (run.first < end) return "its runs overlap or are out of order";
        delta->cells += (size_t)run.count;
    }
    return declared ? "its run count disagrees with its length" : NULL;
}

static Colour plain_colour(Colour colour) { return colour.set == 1 ? colour : (Colour){0}; }

void frame_apply(Frame *frame, Delta delta) {
    for (Run run; delta_next_run(&delta, &run);) {
        Cell *cell = frame->cells + run.first;
        bytes_copy(cell, run.cells);
        for (const Cell *end = cell + run.count; cell < end; cell++) {
            cell->foreground = plain_colour(cell->foreground);
            cell->background = plain_colour(cell->background);
            cell->continuation = cell->continuation == 1;
            cell->padding = 0;
        }
        for (int row = run.first / COLUMNS; row * COLUMNS < run.first + run.count; row++)
            frame->hashed_rows &= ~(1U << row);
    }
}
