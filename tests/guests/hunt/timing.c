// A key pressed on one particular heartbeat.
// expect: found, in at most 4 steps
#define ON_INPUT                                                                                   \
    if (kind == 1 && key == KEY_ENTER && ticks == 137) __builtin_trap();
#include "walk.h"
