// expect: fail results
#define ON_LEAVE put(1, 2), put(room.count, 4), put(0, 8), put(1, 2), put(0, 1), host_post(flush());
#include "walk.h"
