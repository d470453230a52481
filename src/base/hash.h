// A quick hash for comparing, and SHA-256 for where a guest could gain by forging one.
#pragma once

#include "base/text.h"

typedef struct {
    uint8_t bytes[32];
} Digest;

uint64_t hash_quick(uint64_t seed, Bytes bytes);
uint64_t hash_number(uint64_t seed, uint64_t number);

Digest hash_strong(Bytes bytes);
Label digest_label(const Digest *digest);
