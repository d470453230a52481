// Seeded choices that are the same on every machine.
#pragma once

#include "base/hash.h"

typedef struct {
    uint64_t seed, draws;
} Random;

static inline uint64_t random_next(Random *random) {
    return hash_number(random->seed, random->draws++);
}

static inline uint64_t random_below(Random *random, uint64_t bound) {
    return bound ? random_next(random) % bound : 0;
}

static inline bool random_one_in(Random *random, uint64_t odds) {
    return random_below(random, odds) == 0;
}

#define random_pick(random, array) ((array)[random_below(random, COUNT(array))])
