// expect: warn glyph width
#define ON_DRAW                                                                                    \
    if (walker->score) frame[5 * COLS].rune = 0x4E2D;
#include "walk.h"
