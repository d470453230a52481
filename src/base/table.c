#include "base/table.h"

#include <stdlib.h>

static bool pair_precedes(const void *pair, const void *key) {
    return bytes_compare(((const Pair *)pair)->key, *(const Bytes *)key) < 0;
}

size_t table_place(const Table *table, Bytes key) {
    return vector_place(&table->pairs, &key, pair_precedes);
}

static bool locate(const Table *table, Bytes key, size_t *at) {
    *at = table_place(table, key);
    return *at < table->pairs.count && bytes_equal(table->pairs.items[*at].key, key);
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
