// Fills a cache for its first minute, then levels off.
// expect: pass
#define ON_WAKE                                                                                    \
    if (ticks < 1200 && ticks % 20 == 0)                                                           \
        __builtin_memset((u8 *)(__builtin_wasm_memory_grow(0, 1) << 16), 1, 65536);
#include "walk.h"
