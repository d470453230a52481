#include "base/hash.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_quick(uint64_t seed, Bytes bytes) {
    return XXH3_64bits_withSeed(bytes.size ? (const void *)bytes.data : "", bytes.size, seed);
}

uint64_t hash_number(uint64_t seed, uint64_t number) {
    uint64_t both[] = {seed, number};
    return XXH3_64bits(both, sizeof both);
}

Digest hash_strong(Bytes bytes) {
    struct sha256_ctx state;
    Digest digest;
    sha256_init(&state);
    if (bytes.size) sha256_update(&state, bytes.size, bytes.data);
    sha256_digest(&state, sizeof digest.bytes, digest.bytes);
    return digest;
}

Label digest_label(const Digest *digest) {
    Label label = {{0}};
    base16_encode_update(label.text, sizeof digest->bytes, digest->bytes);
    return label;
}
