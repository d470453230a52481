// Fails only for a player who has played before.
// expect: fail guest fault
#define ON_JOIN                                                                                    \
    if (host_kv_get(seat, text_to_host("best"))) __builtin_trap();
#include "walk.h"
