// Moving a guest's state between instances of one module. Each returns false when out of memory.
#pragma once

#include "engine/instance.h"

bool instance_load_memory(Instance *to, Bytes memory);
bool instance_copy_memory(Instance *to, Instance *from);

// Memory and globals.
bool instance_copy(Instance *to, Instance *from);
