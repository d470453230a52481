// A typed word, compared only when Enter is pressed.
// expect: found, in at most 9 steps
#define GLOBALS                                                                                    \
    static u32 typed;                                                                              \
    static char word[16];                                                                          \
    static volatile const char secret[] = "xyzzy1";
#define ON_INPUT                                                                                   \
    if (kind == 0 && typed < 15) word[typed++] = rune;                                             \
    if (kind == 1 && key == KEY_ENTER) {                                                           \
        u32 same = 0;                                                                              \
        _Pragma("nounroll") while (same < 6 && word[same] == secret[same]) same++;                 \
        if (same == 6) __builtin_trap();                                                           \
        typed = 0;                                                                                 \
        __builtin_memset(word, 0, sizeof word);                                                    \
        return 0;                                                                                  \
    }
#include "walk.h"
