// A guest's memory and globals at one moment. Checkpoints share the pages that they have in common,
// and taking or restoring one looks only at the pages that the instance has lately written.
#pragma once

#include "engine/instance.h"

#include <stdatomic.h>

typedef struct Checkpoint Checkpoint;

// What the checkpoints of one module have in common. Threads may share it; it must outlive them.
typedef struct {
    Checkpoint *fresh;
    atomic_size_t bytes; // that they hold between them
    atomic_uint_least64_t pages_made;
} Lineage;

// From an instance that has run nothing. Null when out of memory.
Lineage *lineage_new(Instance *instance);
void lineage_free(Lineage *lineage);

// Shares what it can with `similar`, which may be null. Null when out of memory.
Checkpoint *checkpoint_take(Lineage *lineage, Instance *instance, const Checkpoint *similar);

// The instance's memory must be no larger than the checkpoint's. False when out of memory.
bool checkpoint_restore(const Checkpoint *checkpoint, Instance *instance);

size_t checkpoint_memory_size(const Checkpoint *checkpoint);

void checkpoint_free(Checkpoint *checkpoint);
