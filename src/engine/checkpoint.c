#include "engine/checkpoint.h"

#include "engine/page_map.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { PAGE = HOST_PAGE };

typedef struct {
    atomic_size_t references;
    uint8_t bytes[PAGE];
} Page;

struct Checkpoint {
    size_t page_count, global_count, cost;
    Page **pages; // null for one that is all zeros
    GlobalValue *globals;
};

static Page *page_at(const Checkpoint *checkpoint, size_t index) {
    return checkpoint && index < checkpoint->page_count ? checkpoint->pages[index] : NULL;
}

static const uint8_t *contents(const Page *page) {
    static const uint8_t zeros[PAGE];
    return page ? page->bytes : zeros;
}

// Shares `like` if it has the same bytes. With no bytes, it is known to.
static bool keep_page(Checkpoint *checkpoint, size_t index, const uint8_t *bytes, Page *like) {
    if (bytes && memcmp(bytes, contents(like), PAGE) != 0) {
        if (!(like = malloc(sizeof *like))) return false;
        atomic_init(&like->references, 0);
        memcpy(like->bytes, bytes, PAGE);
        checkpoint->cost += sizeof *like;
    }
    if (like) like->references++;
    checkpoint->pages[index] = like;
    return true;
}

Checkpoint *checkpoint_take(Instance *instance, const Checkpoint *earlier,
                            const Checkpoint *fresh) {
    const Outline *outline = instance_outline(instance);
    Span memory = instance_memory(instance, MEMORY_GUEST);
    size_t count = memory.size / PAGE, globals = outline->globals.count;
    size_t size = sizeof(Checkpoint) + count * sizeof(Page *) + globals * sizeof(GlobalValue);
    Checkpoint *checkpoint = calloc(1, size);
    if (!checkpoint) return NULL;
    *checkpoint = (Checkpoint){count, globals, size, (Page **)(checkpoint + 1),
                               (GlobalValue *)((Page **)(checkpoint + 1) + count)};
    for (uint32_t i = 0; i < globals; i++)
        if (outline->globals.items[i].saved) checkpoint->globals[i] = instance_global(instance, i);
    PageMap map;
    page_map_open(&map, memory);
    bool kept = true;
    for (size_t i = 0; kept && i < count; i++)
        kept = !fresh || page_may_be_written(&map, i)
                   ? keep_page(checkpoint, i, memory.data + i * PAGE, page_at(earlier, i))
                   : keep_page(checkpoint, i, NULL, page_at(fresh, i));
    page_map_close(&map);
    return kept ? checkpoint : (checkpoint_free(checkpoint), NULL);
}

Checkpoint *checkpoint_of_fresh(Instance *instance) {
    return checkpoint_take(instance, NULL, NULL);
}

bool checkpoint_restore(const Checkpoint *checkpoint, Instance *instance, const Checkpoint *fresh) {
    const Outline *outline = instance_outline(instance);
    if (!instance_grow_to(instance, MEMORY_GUEST, checkpoint_memory_size(checkpoint))) return false;
    Span memory = instance_memory(instance, MEMORY_GUEST);
    PageMap map;
    page_map_open(&map, memory);
    for (size_t i = 0; i < checkpoint->page_count; i++) {
        const Page *page = checkpoint->pages[i];
        if (page_may_be_written(&map, i) || page != page_at(fresh, i))
            memcpy(memory.data + i * PAGE, contents(page), PAGE);
    }
    page_map_close(&map);
    for (uint32_t i = 0; i < checkpoint->global_count; i++)
        if (outline->globals.items[i].saved)
            instance_set_global(instance, i, checkpoint->globals[i]);
    return true;
}

size_t checkpoint_memory_size(const Checkpoint *checkpoint) {
    return checkpoint->page_count * PAGE;
}
size_t checkpoint_cost(const Checkpoint *checkpoint) { return checkpoint->cost; }

void checkpoint_free(Checkpoint *checkpoint) {
    for (size_t i = 0; checkpoint && i < checkpoint->page_count; i++)
        if (checkpoint->pages[i] && --checkpoint->pages[i]->references == 0)
            free(checkpoint->pages[i]);
    free(checkpoint);
}
