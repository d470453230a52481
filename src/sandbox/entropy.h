// The byte stream of Go's math/rand, which the arcade serves to guests as entropy.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { ENTROPY_WORDS = 607 };

// Any bit pattern is a usable state, so a snapshot can hold it as it is.
typedef struct {
    uint64_t words[ENTROPY_WORDS];
    uint64_t draws, served; // words made, and bytes given out
    uint64_t carried;       // what is left of the last word
} Entropy;

void entropy_seed(Entropy *entropy, int64_t seed);
void entropy_read(Entropy *entropy, uint8_t *bytes, size_t size);
