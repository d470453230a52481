// The 80x24 grid, and the deltas that change it. Frames are shared by counting references, and a
// shared one is never changed.
#pragma once

#include "base/event.h"
#include "base/reader.h"

#include <stdatomic.h>

enum { ROWS = 24, COLUMNS = 80, CELLS = ROWS * COLUMNS };
enum { STYLE_BOLD = 1, STYLE_DIM = 2, STYLE_UNDERLINE = 4, STYLE_REVERSE = 8 };

typedef struct {
    uint8_t set, red, green, blue;
} Colour;

// As on the wire. In a frame, an unset colour and the padding are zero, and flags are 0 or 1.
typedef struct {
    uint32_t runes[3];
    Colour foreground, background;
    uint8_t style, continuation;
    uint16_t padding;
} Cell;

_Static_assert(sizeof(Cell) == 24, "the ABI fixes the size of a cell");

struct Frame {
    atomic_size_t references;
    uint32_t hashed_rows; // a bit for each entry of `row_hashes` that is current
    uint64_t row_hashes[ROWS];
    Cell cells[CELLS];
};

// Makes `*holder` refer to `frame`, which may be null, and lets go of what it held.
void frame_assign(Frame **holder, Frame *frame);

// Makes `*holder` the only reference to its frame, or to a blank one. False when out of memory.
bool frame_own(Frame **holder);

uint64_t frame_hash(Frame *frame);

// The first cell that differs, or CELLS. Null is a blank frame.
int frame_first_difference(const Frame *a, const Frame *b);
const Cell *frame_cell(const Frame *frame, int index);

typedef struct {
    bool keyframe;
    uint32_t epoch;
    size_t cells; // in all its runs
    Reader runs;
} Delta;

typedef struct {
    int first, count;
    Bytes cells;
} Run;

// Says what is malformed about it, or null.
const char *delta_parse(Bytes bytes, Delta *delta);

// Takes the next run of a well-formed delta; false after the last.
bool delta_next_run(Delta *delta, Run *run);

static inline Cell run_cell(const Run *run, int index) {
    Cell cell;
    memcpy(&cell, run->cells.data + (size_t)index * sizeof cell, sizeof cell);
    return cell;
}

void frame_apply(Frame *frame, Delta delta);
