// A key pressed with one particular score, after two and a half minutes.
// expect: found, in at most 10 steps
#define ON_INPUT                                                                                   \
    if (kind == 1 && key == KEY_TAB && ticks > 3000 && walker->score == 7) __builtin_trap();
#include "walk.h"
