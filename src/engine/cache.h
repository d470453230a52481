// Compiled code on disk. It is only ever a shortcut: an entry that is missing, damaged or in a
// folder that others can write is a miss, and one that cannot be stored is dropped.
#pragma once

#include "base/bytes.h"

#include <limits.h>

typedef struct {
    char path[PATH_MAX];
} CacheEntry;

// Says where an intact entry is. The file holds the stored bytes and then a checksum.
bool cache_find(const char *key, CacheEntry *entry);

void cache_store(const char *key, Bytes code);
