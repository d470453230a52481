// A sequence of named keys, checked against a table.
// expect: found, in at most 11 steps
#define GLOBALS                                                                                    \
    static u32 matched;                                                                            \
    static const volatile u8 code[] = {KEY_UP,    KEY_UP,   KEY_DOWN,  KEY_DOWN, KEY_LEFT,         \
                                       KEY_RIGHT, KEY_LEFT, KEY_RIGHT, KEY_TAB,  KEY_ENTER};
#define ON_INPUT                                                                                   \
    if (kind == 1) matched = key == code[matched] ? matched + 1 : 0;                               \
    if (matched == sizeof code) __builtin_trap();
#include "walk.h"
