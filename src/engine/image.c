#include "engine/image.h"

enum { HOST_PAGE = 4096 };

void memory_overwrite(uint8_t *to, Bytes from) {
    for (size_t at = 0; at < from.size; at += HOST_PAGE) {
        size_t size = MIN(HOST_PAGE, from.size - at);
        if (memcmp(to + at, from.data + at, size) != 0) memcpy(to + at, from.data + at, size);
    }
}

bool instance_copy(Instance *to, Instance *from) {
    Span memory = instance_memory(from, MEMORY_GUEST);
    if (!instance_grow_to(to, MEMORY_GUEST, memory.size)) return false;
    memory_overwrite(instance_memory(to, MEMORY_GUEST).data, bytes_at(memory.data, memory.size));
    const Outline *outline = instance_outline(from);
    for (uint32_t global = 0; global < outline->globals.count; global++)
        if (outline->globals.items[global].saved)
            instance_set_global(to, global, instance_global(from, global));
    return true;
}
