#include "base/table.h"

#include <stdlib.h>

// Finds where `key` is or belongs, and says which.
static bool locate(const Table *table, Bytes key, size_t *at) {
    size_t low = 0, high = table->pairs.count;
    while (low < high) {
        *at = low + (high - low) / 2;
        int order = bytes_compare(table->pairs.items[*at].key, key);
        if (order == 0) return true;
        if (order < 0) low = *at + 1;
        if (order > 0) high = *at;
    }
    *at = low;
    return false;
}

// A pair is one allocation, which starts at its key.
static void release(Table *table, const Pair *pair) {
    table->bytes -= pair->key.size + pair->value.size;
    free((void *)pair->key.data);
}

const Bytes *table_get(const Table *table, Bytes key) {
    size_t at;
    return locate(table, key, &at) ? &table->pairs.items[at].value : NULL;
}

bool table_set(Table *table, Bytes key, Bytes value) {
    size_t at;
    bool present = locate(table, key, &at);
    uint8_t *both = malloc(key.size + value.size + 1);
    if (!both || (!present && !vector_open(&table->pairs, at))) {
        free(both);
        return false;
    }
    bytes_copy(both, key);
    bytes_copy(both + key.size, value);
    both[key.size + value.size] = 0;
    if (present) release(table, &table->pairs.items[at]);
    table->pairs.items[at] = (Pair){{both, key.size}, {both + key.size, value.size}};
    table->bytes += key.size + value.size;
    return true;
}

bool table_merge(Table *table, const Table *from) {
    EACH(pair, &from->pairs) {
        if (!table_set(table, pair->key, pair->value)) return false;
    }
    return true;
}

void table_delete(Table *table, Bytes key) {
    size_t at;
    if (!locate(table, key, &at)) return;
    release(table, &table->pairs.items[at]);
    vector_remove(&table->pairs, at);
}

void table_free(Table *table) {
    EACH(pair, &table->pairs) release(table, pair);
    free(table->pairs.items);
    *table = (Table){0};
}
