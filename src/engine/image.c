#include "engine/image.h"

#include "engine/page_map.h"

// Only pages that differ are written, so that most of a fresh memory is never given real ones.
bool instance_load_memory(Instance *to, Bytes memory) {
    if (!instance_grow_to(to, MEMORY_GUEST, memory.size)) return false;
    uint8_t *target = instance_memory(to, MEMORY_GUEST).data;
    for (size_t at = 0; at < memory.size; at += HOST_PAGE) {
        size_t size = MIN(HOST_PAGE, memory.size - at);
        if (memcmp(target + at, memory.data + at, size) != 0)
            memcpy(target + at, memory.data + at, size);
    }
    return true;
}

bool instance_copy_memory(Instance *to, Instance *from) {
    Span source = instance_memory(from, MEMORY_GUEST);
    if (!instance_grow_to(to, MEMORY_GUEST, source.size)) return false;
    Span target = instance_memory(to, MEMORY_GUEST);
    size_t backed = MAX(instance_backing(to)->count, instance_backing(from)->count);
    PageMap maps[2];
    page_map_open(&maps[0], source);
    page_map_open(&maps[1], target);
    for (size_t page = 0; page < source.size / HOST_PAGE; page++) {
        bool in_source = page_may_be_written(&maps[0], page),
             in_target = page_may_be_written(&maps[1], page);
        if (in_source || in_target || page < backed)
            memcpy(target.data + page * HOST_PAGE, source.data + page * HOST_PAGE, HOST_PAGE);
    }
    page_map_close(&maps[0]);
    page_map_close(&maps[1]);
    return true;
}

bool instance_copy(Instance *to, Instance *from) {
    const Outline *outline = instance_outline(from);
    for (uint32_t global = 0; global < outline->globals.count; global++)
        if (outline->globals.items[global].saved)
            instance_set_global(to, global, instance_global(from, global));
    return instance_copy_memory(to, from);
}
