// The lines of a small text format, however an editor has saved them.
#pragma once

#include "base/error.h"

typedef struct {
    Bytes rest;
    int number; // of the last line taken
} Lines;

// Takes the next line that is not blank, trimmed. False at the end.
bool lines_next(Lines *lines, Bytes *line);

// Takes a first line of `heading` and then the format's version.
bool lines_take_heading(Lines *lines, const char *path, const char *heading, int version,
                        Error *error);
