// Prints the 607 words that Go's math/rand mixes into every seed. They are the state of its
// generator, x[n] = x[n-607] + x[n-273], after 7.8e12 draws; polynomial arithmetic jumps there.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { LENGTH = 607, TAP = 273, FEED = LENGTH - TAP };

static const uint64_t draws = 7800000000000;

// Coefficients of x[0] to x[606] that sum to some later x[n].
typedef struct {
    uint64_t terms[LENGTH];
} Combination;

static Combination multiply(const Combination *a, const Combination *b) {
    uint64_t wide[2 * LENGTH] = {0};
    for (int i = 0; i < LENGTH; i++)
        for (int j = 0; j < LENGTH && a->terms[i]; j++) wide[i + j] += a->terms[i] * b->terms[j];
    for (int n = 2 * LENGTH - 1; n >= LENGTH; n--) {
        wide[n - LENGTH] += wide[n];
        wide[n - TAP] += wide[n];
    }
    Combination product;
    memcpy(product.terms, wide, sizeof product.terms);
    return product;
}

// The register is written downwards from FEED - 1, so this is where x[n] lives.
static int place_of(uint64_t n) { return (FEED - 1 + LENGTH - (int)(n % LENGTH)) % LENGTH; }

static uint64_t lehmer(uint64_t *state) { return *state = *state * 48271 % INT32_MAX; }

int main(int argc, char **argv) {
    uint64_t first[LENGTH], last[LENGTH], state = 1;
    for (int i = 0; i < 20; i++) lehmer(&state);
    for (int i = 0; i < LENGTH; i++) {
        first[i] = lehmer(&state) << 20;
        first[i] ^= lehmer(&state) << 10;
        first[i] ^= lehmer(&state);
    }

    const Combination next = {{0, 1}};
    Combination jump = {{1}}, square = next;
    for (uint64_t rest = draws; rest; rest /= 2, square = multiply(&square, &square))
        if (rest % 2) jump = multiply(&jump, &square);
    for (uint64_t n = draws; n < draws + LENGTH; n++, jump = multiply(&next, &jump)) {
        uint64_t word = 0;
        for (int i = 0; i < LENGTH; i++) word += jump.terms[i] * first[place_of((uint64_t)i)];
        last[place_of(n)] = word;
    }

    FILE *out = argc == 2 ? fopen(argv[1], "w") : NULL;
    if (!out) return 1;
    for (int i = 0; i < LENGTH; i++) fprintf(out, "0x%016" PRIx64 ",\n", last[i]);
    return fclose(out) != 0;
}
