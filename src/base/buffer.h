// A growing string of bytes that remembers a failed allocation, so callers check once at the end.
// Zero is an empty buffer.
#pragma once

#include "base/bytes.h"

#include <stdarg.h>

typedef struct {
    uint8_t *data;
    size_t size, capacity;
    bool failed;
} Buffer;

// Makes room for `extra` more bytes and a terminator.
bool buffer_reserve(Buffer *buffer, size_t extra);
void buffer_free(Buffer *buffer);

// Adds `size` unset bytes and lends them; null on failure.
static inline uint8_t *buffer_extend(Buffer *buffer, size_t size) {
    if (size >= buffer->capacity - buffer->size && !buffer_reserve(buffer, size)) return NULL;
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

static inline void buffer_add(Buffer *buffer, Bytes bytes) {
    uint8_t *to = buffer_extend(buffer, bytes.size);
    if (to) bytes_copy(to, bytes);
}

// The low `size` bytes of `value`, little-endian.
static inline void buffer_int(Buffer *buffer, uint64_t value, size_t size) {
    buffer_add(buffer, bytes_at(&value, size));
}

static inline void buffer_byte(Buffer *buffer, uint8_t byte) { buffer_int(buffer, byte, 1); }
static inline void buffer_put(Buffer *buffer, const char *text) {
    buffer_add(buffer, bytes_of(text));
}

// A length of `width` bytes, then the bytes.
static inline void buffer_sized(Buffer *buffer, Bytes bytes, size_t width) {
    buffer_int(buffer, bytes.size, width);
    buffer_add(buffer, bytes);
}

static inline Bytes buffer_bytes(const Buffer *buffer) {
    return bytes_at(buffer->data, buffer->size);
}

PRINTF_LIKE(2) void buffer_printf(Buffer *buffer, const char *format, ...);
void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments);

// Drops all but the last `kept` bytes, once there are twice as many.
void buffer_keep_tail(Buffer *buffer, size_t kept);

// Lends the contents as a C string.
const char *buffer_text(Buffer *buffer);

// Gives up the contents as a C string for free(); null if any allocation failed.
char *buffer_take(Buffer *buffer);

// A formatted C string for free(); null when out of memory.
PRINTF_LIKE(1) char *format_text(const char *format, ...);
