// Which pages of a linear memory have ever been written. The kernel knows: the rest are absent, or
// still the module's own data. Looking at those would cost a page fault each.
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
