// Moving a guest's state between instances.
#pragma once

#include "engine/instance.h"

// Makes `to` hold `from`, writing only the pages that differ: most of a fresh memory is then never
// given real pages.
void memory_overwrite(uint8_t *to, Bytes from);

// Copies memory and globals into a fresh instance of the same module. False when out of memory.
bool instance_copy(Instance *to, Instance *from);
