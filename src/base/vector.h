// A growing array of any type. Zero is an empty vector; free() its items.
#pragma once

#include "base/bytes.h"

#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

// `items` points at the vector's item pointer.
bool vector_grow(void *items, size_t *capacity, size_t count, size_t item_size);

#define vector_reserve(vector, wanted)                                                             \
    ((wanted) <= (vector)->capacity ||                                                             \
     vector_grow(&(vector)->items, &(vector)->capacity, wanted, sizeof *(vector)->items))

// Evaluates to false when out of memory.
#define vector_push(vector, ...)                                                                   \
    (vector_reserve(vector, (vector)->count + 1) &&                                                \
     ((vector)->items[(vector)->count++] = (__VA_ARGS__), true))

// Moves the items from `at` up by one and leaves that place unset.
#define vector_open(vector, at)                                                                    \
    (vector_reserve(vector, (vector)->count + 1) &&                                                \
     memmove((vector)->items + (at) + 1, (vector)->items + (at),                                   \
             ((vector)->count++ - (at)) * sizeof *(vector)->items))

#define vector_remove(vector, at)                                                                  \
    memmove((vector)->items + (at), (vector)->items + (at) + 1,                                    \
            (--(vector)->count - (at)) * sizeof *(vector)->items)

// A shallow copy. Evaluates to false when out of memory.
#define vector_assign(to, from)                                                                    \
    (vector_reserve(to, (from)->count) &&                                                          \
     (bytes_copy((to)->items, vector_bytes(from)), (to)->count = (from)->count, true))

#define vector_bytes(vector) bytes_at((vector)->items, (vector)->count * sizeof *(vector)->items)

// The place of the first item that does not come before `key`, in a vector that is in that order.
#define vector_place(vector, key, precedes)                                                        \
    sorted_place((vector)->items, (vector)->count, sizeof *(vector)->items, key, precedes)

static inline size_t sorted_place(const void *items, size_t count, size_t item_size,
                                  const void *key,
                                  bool (*precedes)(const void *item, const void *key)) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (precedes((const char *)items + middle * item_size, key))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#define EACH(item, vector)                                                                         \
    for (__auto_type item = (vector)->items; (item) && (item) < (vector)->items + (vector)->count; \
         (item)++)
