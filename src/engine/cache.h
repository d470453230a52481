// Compiled code on disk. It is only ever a shortcut: an entry that is missing or damaged, or that
// others could have written, is a miss, and one that cannot be stored is dropped.
#pragma once

#include "base/bytes.h"

// Opens an intact entry, or gives -1. The file holds the stored bytes and then a checksum. Read it
// through the descriptor: by then its name may be another file's.
int cache_open(const char *key);

void cache_store(const char *key, Bytes code);
