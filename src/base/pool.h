// Allocations that are freed together. Zero is an empty pool. Like a buffer, it remembers failure.
#pragma once

#include "base/buffer.h"

typedef struct PoolChunk PoolChunk;

typedef struct {
    PoolChunk *chunks;
    bool failed;
} Pool;

// Zeroed; null on failure.
void *pool_array(Pool *pool, size_t count, size_t size);
#define pool_new(pool, type, count) ((type *)pool_array(pool, count, sizeof(type)))

// These give "" on failure. Copies are followed by a terminator.
Bytes pool_bytes(Pool *pool, Bytes bytes);
const char *pool_text(Pool *pool, Bytes bytes);
PRINTF_LIKE(2) const char *pool_printf(Pool *pool, const char *format, ...);

// Copies a buffer's text, or its failure, and frees the buffer.
const char *pool_take(Pool *pool, Buffer *buffer);

void pool_free(Pool *pool);
