// A borrowed run of bytes, and the small helpers that every file wants.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
// Each argument is evaluated once.
#define MIN(a, b) CHOOSE(a, <, b, __COUNTER__)
#define MAX(a, b) CHOOSE(a, >, b, __COUNTER__)
#define CHOOSE(a, order, b, unique) CHOOSE_NAMED(a, order, b, unique)
#define CHOOSE_NAMED(a, order, b, n)                                                               \
    ({                                                                                             \
        __typeof__((a) + (b)) first##n = (a), second##n = (b);                                     \
        first##n order second##n ? first##n : second##n;                                           \
    })
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

// For a number that has a default; zero is always a real value.
#define UNSET INT64_MIN

static inline int64_t or_default(int64_t value, int64_t fallback) {
    return value == UNSET ? fallback : value;
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "wire formats are read in place");

typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

// The arguments for a "%.*s".
#define BYTES_FORMAT(bytes) (int)(bytes).size, (bytes).size ? (const char *)(bytes).data : ""

static inline Bytes bytes_at(const void *data, size_t size) { return (Bytes){data, size}; }
static inline Bytes bytes_of(const char *text) { return bytes_at(text, strlen(text)); }

static inline Bytes bytes_first(Bytes bytes, size_t most) {
    return bytes_at(bytes.data, MIN(bytes.size, most));
}

static inline Bytes bytes_after(Bytes bytes, size_t skipped) {
    return skipped < bytes.size ? bytes_at(bytes.data + skipped, bytes.size - skipped) : (Bytes){0};
}

static inline int bytes_compare(Bytes a, Bytes b) {
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): only empty bytes may be null
    int order = a.size && b.size ? memcmp(a.data, b.data, MIN(a.size, b.size)) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static inline bool bytes_equal(Bytes a, Bytes b) {
    return a.size == b.size && bytes_compare(a, b) == 0;
}

static inline bool bytes_are(Bytes bytes, const char *text) {
    return bytes_equal(bytes, bytes_of(text));
}

static inline bool bytes_start_with(Bytes bytes, const char *prefix) {
    return bytes_are(bytes_first(bytes, strlen(prefix)), prefix);
}

static inline bool bytes_contain(Bytes whole, Bytes part) {
    return !part.size || (whole.size && memmem(whole.data, whole.size, part.data, part.size));
}

// memcpy, but an empty source may be null.
static inline void bytes_copy(void *to, Bytes from) {
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): only empty bytes may be null
    if (from.size) memcpy(to, from.data, from.size);
}

// Takes the text before the first separator off the front of `rest`.
static inline Bytes bytes_split(Bytes *rest, char separator) {
    const uint8_t *found = rest->size ? memchr(rest->data, separator, rest->size) : NULL;
    Bytes head = bytes_first(*rest, found ? (size_t)(found - rest->data) : rest->size);
    *rest = bytes_after(*rest, head.size + 1);
    return head;
}

static inline int64_t saturating_add(int64_t a, int64_t b) {
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? (b < 0 ? INT64_MIN : INT64_MAX) : sum;
}

static inline int64_t saturating_multiply(int64_t a, int64_t b) {
    int64_t product;
    if (!__builtin_mul_overflow(a, b, &product)) return product;
    return (a < 0) == (b < 0) ? INT64_MAX : INT64_MIN;
}
