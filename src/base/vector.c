#include "base/vector.h"

#include <stdlib.h>

bool vector_grow(void *items, size_t *capacity, size_t count, size_t item_size) {
    void *old;
    memcpy(&old, items, sizeof old);
    size_t wanted = MAX(count, MAX(*capacity * 2, 4));
    void *grown = reallocarray(old, wanted, item_size);
    if (!grown) return false;
    memcpy(items, &grown, sizeof grown);
    *capacity = wanted;
    return true;
}
