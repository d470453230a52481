// Each wake walks a history that only grows.
// expect: fail callback deadline
#define ON_WAKE                                                                                    \
    _Pragma("nounroll") for (volatile u32 i = 0; i < ticks * ticks * 4; i++) {}
#include "walk.h"
