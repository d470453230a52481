// expect: fail guest fault
#define ON_LEAVE                                                                                   \
    if (room.mode == MODE_SOLO) __builtin_trap();
#include "walk.h"
