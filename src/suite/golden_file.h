// A shot as a text file that reads well in a review. docs/testing.md gives the format.
#pragma once

#include "scenario/runner.h"

void golden_write(Buffer *out, const Shot *shot);

// Fills the screens of a zeroed shot, which must be freed even on failure.
bool golden_read(Shot *shot, const char *path, Bytes text, Error *error);
