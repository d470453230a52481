#include "engine/checkpoint.h"

#include "engine/page_map.h"

#include <stdlib.h>

enum { PAGE = HOST_PAGE };
// A new backing costs about as much as looking at every page this many times.
enum { RESTORES_PER_BACKING = 16, FEW_PAGES = 1024 };

typedef struct {
    atomic_size_t references;
    uint64_t name; // no other page of the lineage ever has it
    uint8_t bytes[PAGE];
} Page;

struct Checkpoint {
    Lineage *lineage;
    size_t page_count, global_count, size;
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

static uint64_t name_of(const Page *page) { return page ? page->name : 0; }

// Names what a page holds until it is written.
static uint64_t name_beneath(const Lineage *lineage, const Backing *backing, size_t index) {
    return index < backing->count ? backing->names[index] : name_of(page_at(lineage->fresh, index));
}

static bool keep_page(Checkpoint *checkpoint, size_t index, const uint8_t *bytes, Page *like) {
    if (bytes && memcmp(bytes, contents(like), PAGE) != 0) {
        if (!(like = malloc(sizeof *like))) return false;
        atomic_init(&like->references, 0);
        like->name = ++checkpoint->lineage->pages_made;
        memcpy(like->bytes, bytes, PAGE);
        checkpoint->lineage->bytes += sizeof *like;
    }
    if (like) like->references++;
    checkpoint->pages[index] = like;
    return true;
}

static bool keep_pages(Checkpoint *checkpoint, Instance *instance, const Checkpoint *similar) {
    const Lineage *lineage = checkpoint->lineage;
    const Backing *backing = instance_backing(instance);
    Span memory = instance_memory(instance, MEMORY_GUEST);
    PageMap map;
    page_map_open(&map, memory);
    bool kept = true;
    for (size_t i = 0; kept && i < checkpoint->page_count; i++) {
        Page *fresh = page_at(lineage->fresh, i), *like = page_at(similar, i);
        bool is_known = lineage->fresh && !page_may_be_written(&map, i);
        uint64_t name = name_beneath(lineage, backing, i);
        if (is_known && name == name_of(fresh)) like = fresh;
        is_known = is_known && name == name_of(like);
        kept = keep_page(checkpoint, i, is_known ? NULL : memory.data + i * PAGE, like);
    }
    page_map_close(&map);
    return kept;
}

Checkpoint *checkpoint_take(Lineage *lineage, Instance *instance, const Checkpoint *similar) {
    const Outline *outline = instance_outline(instance);
    size_t count = instance_memory(instance, MEMORY_GUEST).size / PAGE;
    size_t globals = outline->globals.count;
    size_t size = sizeof(Checkpoint) + count * sizeof(Page *) + globals * sizeof(GlobalValue);
    Checkpoint *checkpoint = calloc(1, size);
    if (!checkpoint) return NULL;
    Page **pages = (Page **)(checkpoint + 1);
    *checkpoint =
        (Checkpoint){lineage, count, globals, size, pages, (GlobalValue *)(pages + count)};
    lineage->bytes += size;
    for (uint32_t i = 0; i < globals; i++)
        if (outline->globals.items[i].saved) checkpoint->globals[i] = instance_global(instance, i);
    if (keep_pages(checkpoint, instance, similar ? similar : lineage->fresh)) return checkpoint;
    checkpoint_free(checkpoint);
    return NULL;
}

Lineage *lineage_new(Instance *instance) {
    Lineage *lineage = calloc(1, sizeof *lineage);
    if (lineage && (lineage->fresh = checkpoint_take(lineage, instance, NULL))) return lineage;
    free(lineage);
    return NULL;
}

void lineage_free(Lineage *lineage) {
    if (lineage) checkpoint_free(lineage->fresh);
    free(lineage);
}

// Returns how many pages it looked at that were right already.
static size_t restore_pages(const Checkpoint *checkpoint, Instance *instance) {
    const Backing *backing = instance_backing(instance);
    Span memory = instance_memory(instance, MEMORY_GUEST);
    size_t needless = 0;
    PageMap map;
    page_map_open(&map, memory);
    for (size_t i = 0; i < checkpoint->page_count; i++) {
        const Page *page = checkpoint->pages[i];
        bool written = page_may_be_written(&map, i);
        if (written && memcmp(memory.data + i * PAGE, contents(page), PAGE) == 0)
            needless++;
        else if (written || name_of(page) != name_beneath(checkpoint->lineage, backing, i))
            memcpy(memory.data + i * PAGE, contents(page), PAGE);
    }
    page_map_close(&map);
    return needless;
}

// A guest that fills its memory once would otherwise pay for all of it at every restore.
static bool renew_backing(const Checkpoint *checkpoint, Instance *instance) {
    Backing *backing = instance_backing(instance);
    uint64_t *names = reallocarray(backing->names, checkpoint->page_count, sizeof *names);
    if (!names) return false;
    for (size_t i = 0; i < checkpoint->page_count; i++) names[i] = name_of(checkpoint->pages[i]);
    *backing = (Backing){names, checkpoint->page_count, 0};
    return pages_forget_writes(instance_memory(instance, MEMORY_GUEST));
}

bool checkpoint_restore(const Checkpoint *checkpoint, Instance *instance) {
    const Outline *outline = instance_outline(instance);
    if (!instance_grow_to(instance, MEMORY_GUEST, checkpoint_memory_size(checkpoint))) return false;
    for (uint32_t i = 0; i < checkpoint->global_count; i++)
        if (outline->globals.items[i].saved)
            instance_set_global(instance, i, checkpoint->globals[i]);
    size_t needless = restore_pages(checkpoint, instance);
    size_t *waste = &instance_backing(instance)->waste;
    if (needless > FEW_PAGES) *waste += needless;
    return *waste <= RESTORES_PER_BACKING * checkpoint->page_count ||
           renew_backing(checkpoint, instance);
}

size_t checkpoint_memory_size(const Checkpoint *checkpoint) {
    return checkpoint->page_count * PAGE;
}

void checkpoint_free(Checkpoint *checkpoint) {
    if (!checkpoint) return;
    size_t freed = checkpoint->size;
    for (size_t i = 0; i < checkpoint->page_count; i++)
        if (checkpoint->pages[i] && --checkpoint->pages[i]->references == 0)
            free(checkpoint->pages[i]), freed += sizeof(Page);
    checkpoint->lineage->bytes -= freed;
    free(checkpoint);
}
