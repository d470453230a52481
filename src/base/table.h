// A map from bytes to bytes that owns both, sorted by key so that its order is deterministic.
// Zero is an empty table.
#pragma once

#include "base/vector.h"

typedef struct {
    Bytes key, value;
} Pair;

typedef struct {
    VECTOR(Pair) pairs;
    size_t bytes; // of all keys and values
} Table;

// Where among the pairs the key is, or belongs.
size_t table_place(const Table *table, Bytes key);

// Lends the value until the table next changes; null if absent.
const Bytes *table_get(const Table *table, Bytes key);

// These return false when out of memory.
bool table_set(Table *table, Bytes key, Bytes value);
bool table_merge(Table *table, const Table *from);

void table_delete(Table *table, Bytes key);
void table_free(Table *table);
