// A cursor over untrusted bytes. A read past the end gives zeros and sets `failed`, so callers
// check once at the end.
#pragma once

#include "base/bytes.h"

typedef struct {
    const uint8_t *data;
    size_t size, at;
    bool failed;
} Reader;

static inline Reader reader_of(Bytes bytes) { return (Reader){bytes.data, bytes.size, 0, false}; }
static inline bool reader_more(const Reader *reader) { return reader->at < reader->size; }

static inline void reader_fail(Reader *reader) {
    reader->failed = true;
    reader->at = reader->size;
}

static inline Bytes read_bytes(Reader *reader, size_t size) {
    if (size > reader->size - reader->at) reader_fail(reader);
    if (reader->failed || !size) return (Bytes){0};
    reader->at += size;
    return bytes_at(reader->data + reader->at - size, size);
}

static inline Bytes read_rest(Reader *reader) {
    return read_bytes(reader, reader->size - reader->at);
}

// What has been read since `start`.
static inline Bytes reader_since(const Reader *reader, size_t start) {
    return bytes_after(bytes_at(reader->data, reader->at), start);
}

// An unsigned little-endian number of `size` bytes.
static inline uint64_t read_int(Reader *reader, size_t size) {
    uint64_t value = 0;
    bytes_copy(&value, read_bytes(reader, size));
    return value;
}

static inline uint8_t read_u8(Reader *reader) {
    if (reader_more(reader)) return reader->data[reader->at++];
    reader_fail(reader);
    return 0;
}

static inline uint16_t read_u16(Reader *reader) { return (uint16_t)read_int(reader, 2); }
static inline uint32_t read_u32(Reader *reader) { return (uint32_t)read_int(reader, 4); }
static inline int64_t read_i64(Reader *reader) { return (int64_t)read_int(reader, 8); }

// A length of `width` bytes, then the bytes.
static inline Bytes read_sized(Reader *reader, size_t width) {
    return read_bytes(reader, read_int(reader, width));
}
