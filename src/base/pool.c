#include "base/pool.h"

#include <stdalign.h>
#include <stdlib.h>

enum { FIRST_CHUNK = 1024, LARGEST_CHUNK = 256 * 1024 };

struct PoolChunk {
    PoolChunk *next;
    size_t used, capacity;
    alignas(max_align_t) uint8_t data[];
};

static PoolChunk *chunk_with_room(Pool *pool, size_t size) {
    PoolChunk *last = pool->chunks;
    if (last && size <= last->capacity - last->used) return last;
    size_t capacity = MAX(size, last ? MIN(last->capacity * 2, LARGEST_CHUNK) : FIRST_CHUNK);
    PoolChunk *chunk = calloc(1, sizeof *chunk + capacity);
    if (!chunk) return NULL;
    chunk->next = last;
    chunk->capacity = capacity;
    return pool->chunks = chunk;
}

void *pool_array(Pool *pool, size_t count, size_t size) {
    size_t total, align = alignof(max_align_t);
    bool sane = !__builtin_mul_overflow(count, size, &total) && total < PTRDIFF_MAX;
    total = (total + align - 1) / align * align;
    PoolChunk *chunk = sane ? chunk_with_room(pool, total) : NULL;
    if (!chunk) {
        pool->failed = true;
        return NULL;
    }
    chunk->used += total;
    return chunk->data + chunk->used - total;
}

Bytes pool_bytes(Pool *pool, Bytes bytes) {
    uint8_t *copy = pool_array(pool, bytes.size + 1, 1);
    if (!copy) return bytes_of("");
    bytes_copy(copy, bytes);
    return bytes_at(copy, bytes.size);
}

const char *pool_text(Pool *pool, Bytes bytes) {
    return (const char *)pool_bytes(pool, bytes).data;
}

const char *pool_take(Pool *pool, Buffer *buffer) {
    pool->failed |= buffer->failed;
    const char *text = pool_text(pool, buffer_bytes(buffer));
    buffer_free(buffer);
    return text;
}

const char *pool_printf(Pool *pool, const char *format, ...) {
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    return pool_take(pool, &text);
}

void pool_free(Pool *pool) {
    for (PoolChunk *chunk = pool->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    *pool = (Pool){0};
}
