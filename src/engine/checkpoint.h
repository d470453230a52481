// A guest's memory and globals at one moment. Checkpoints share the pages that they have in common,
// and taking or restoring one looks only at the pages that the instance has ever written.
#pragma once

#include "engine/instance.h"

typedef struct Checkpoint Checkpoint;

// Of an instance that has run nothing. Every other checkpoint descends from one of these.
Checkpoint *checkpoint_of_fresh(Instance *instance);

// Shares what it can with `earlier`. Null when out of memory.
Checkpoint *checkpoint_take(Instance *instance, const Checkpoint *earlier, const Checkpoint *fresh);

// The instance's memory must be no larger than the checkpoint's. False when out of memory.
bool checkpoint_restore(const Checkpoint *checkpoint, Instance *instance, const Checkpoint *fresh);

size_t checkpoint_memory_size(const Checkpoint *checkpoint);

// What it allocated, as opposed to sharing.
size_t checkpoint_cost(const Checkpoint *checkpoint);

void checkpoint_free(Checkpoint *checkpoint);
