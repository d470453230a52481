#include "sandbox/entropy.h"

enum { TAP = 273, BYTES_PER_DRAW = 7, WARM_UP = 20, SEED_FOR_ZERO = 89482311 };

static const uint64_t seasoning[ENTROPY_WORDS] = {
#include "entropy_table.inc"
};

static uint64_t lehmer(uint64_t *state) { return *state = *state * 48271 % INT32_MAX; }

void entropy_seed(Entropy *entropy, int64_t seed) {
    uint64_t state = (uint64_t)((seed % INT32_MAX + INT32_MAX) % INT32_MAX);
    if (state == 0) state = SEED_FOR_ZERO;
    for (int i = 0; i < WARM_UP; i++) lehmer(&state);
    for (int i = 0; i < ENTROPY_WORDS; i++) {
        entropy->words[i] = seasoning[i];
        for (int shift = 40; shift >= 0; shift -= 20) entropy->words[i] ^= lehmer(&state) << shift;
    }
    entropy->draws = entropy->served = entropy->carried = 0;
}

static uint64_t draw(Entropy *entropy) {
    size_t tap = ENTROPY_WORDS - 1 - entropy->draws++ % ENTROPY_WORDS;
    size_t feed = tap >= TAP ? tap - TAP : tap + ENTROPY_WORDS - TAP;
    return entropy->words[feed] += entropy->words[tap];
}

void entropy_read(Entropy *entropy, uint8_t *bytes, size_t size) {
    uint64_t carried = entropy->carried, phase = entropy->served % BYTES_PER_DRAW;
    for (size_t i = 0; i < size; i++, carried >>= 8) {
        if (phase == 0) carried = draw(entropy);
        bytes[i] = (uint8_t)carried;
        if (++phase == BYTES_PER_DRAW) phase = 0;
    }
    entropy->carried = carried;
    entropy->served += size;
}
