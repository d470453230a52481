// Go compiles every jump as "set a local, and go round a loop that switches on it". Knowing the
// loop's table lets a forward jump go straight to its block, which is several times faster.
#pragma once

#include "base/vector.h"
#include "engine/wasm.h"

typedef struct {
    size_t loop;              // its depth among the open blocks, or 0 if there is none
    size_t open_cases;        // how many of the blocks just inside it have not yet ended
    uint32_t local;           // that it switches on
    VECTOR(uint32_t) targets; // for each value, the depth of the block that it leaves
    bool failed;              // out of memory
} Dispatch;

// `code` is just past a `loop` at that depth. Says whether it is such a loop.
bool dispatch_recognise(Dispatch *dispatch, Reader code, size_t depth);

// The depth of the block that a jump with this value would leave, or 0 unless it is still open.
size_t dispatch_target(const Dispatch *dispatch, int64_t value);

// Call as each block ends, with its depth.
void dispatch_note_end(Dispatch *dispatch, size_t depth);
