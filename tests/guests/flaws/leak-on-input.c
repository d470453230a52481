// Keeps 16 KiB for each key pressed, which an idle room never shows.
// expect: fail linear memory
#define GLOBALS static u32 presses;
#define ON_INPUT                                                                                   \
    if (++presses % 4 == 0) __builtin_wasm_memory_grow(0, 1);
#include "walk.h"
