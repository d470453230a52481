// Which pages of a linear memory have been written. The kernel knows: the rest are absent, or still
// those of a file. Looking at those would cost a page fault each.
#pragma once

#include "engine/instance.h"

enum { HOST_PAGE = 4096, PAGE_MAP_BATCH = 512 };

typedef struct {
    int fd;
    Span memory;
    uint64_t entries[PAGE_MAP_BATCH];
} PageMap;

void page_map_open(PageMap *map, Span memory);
void page_map_close(const PageMap *map);

// Must be asked of every page in order. Where the kernel will not say, any may have been.
bool page_may_be_written(PageMap *map, size_t index);

// Moves the contents to a file beneath the memory, so that no page counts as written. False when
// out of memory, after which the contents may be lost.
bool pages_forget_writes(Span memory);
