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

// From 1 to 2 to the power of `bits`; small numbers are the likeliest.
static inline int64_t random_skewed(Random *random, int bits) {
    uint64_t bound = UINT64_C(1) << random_below(random, (uint64_t)bits + 1);
    return 1 + (int64_t)random_below(random, bound);
}

// A place among the weights, of which at least one is above zero.
static inline size_t random_weighted(Random *random, const uint64_t *weights, size_t count) {
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) total += weights[i];
    size_t place = 0;
    for (uint64_t roll = random_below(random, total); roll >= weights[place]; place++)
        roll -= weights[place];
    return place;
}

#define random_pick(random, array) ((array)[random_below(random, COUNT(array))])
