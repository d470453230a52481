// expect: fail guest fault
#define ON_JOIN                                                                                    \
    if (room.members[seat].handle[0] & 0x80) __builtin_trap();
#include "walk.h"
