// A game's script as the text of a scenario file.
#pragma once

#include "scenario/script.h"

// Writes the setup and then `steps:` with the script's own, which must act or take a shot. The
// caller may add a last step that asserts something. `game` may be null.
void script_write(Buffer *out, const Script *script, const char *game, const char *why);

// For a scenario that has nothing else to assert.
#define EXPECT_NO_FAULT "  - expect: {fault: none}\n"

// Quoted, or as !!binary if it is not UTF-8.
void write_value(Buffer *out, Bytes value);

void write_clock(Buffer *out, int64_t clock);
void write_limits(Buffer *out, Limits limits);

// A map on one line: {"a": "b"}.
void write_pairs(Buffer *out, const Pair *pairs, size_t count);

// The path of `target` from `folder`, which is made if need be.
const char *path_from(Pool *pool, const char *folder, const char *target);
