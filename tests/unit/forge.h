// Opens a snapshot and seals it again as docs/api.md describes, to get damage past its checksum.
#pragma once

#include "base/hash.h"

#include <zstd.h>

enum { SNAPSHOT_FORMAT_AT = 16, SNAPSHOT_CHECKSUM_AT = 52, SNAPSHOT_BODY_AT = 60 };

// Each fails its buffer if it cannot be done.

static inline Buffer snapshot_open(Bytes blob) {
    Buffer body = {0};
    Bytes packed = bytes_after(blob, SNAPSHOT_BODY_AT);
    size_t size = ZSTD_getFrameContentSize(packed.data, packed.size);
    uint8_t *to = buffer_extend(&body, size);
    body.failed = !to || ZSTD_decompress(to, size, packed.data, packed.size) != size;
    return body;
}

static inline Buffer snapshot_seal(Bytes genuine, Bytes body) {
    Buffer blob = {0};
    buffer_add(&blob, bytes_first(genuine, SNAPSHOT_CHECKSUM_AT));
    buffer_int(&blob, hash_quick(0, body), 8);
    size_t most = ZSTD_compressBound(body.size);
    if (buffer_reserve(&blob, most))
        blob.size += ZSTD_compress(blob.data + blob.size, most, body.data, body.size, 1);
    return blob;
}
