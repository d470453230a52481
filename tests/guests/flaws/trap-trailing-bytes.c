// expect: fail guest fault
#define ON_INPUT                                                                                   \
    if (in_at != env_input_length()) __builtin_trap();
#include "walk.h"
