#include "engine/page_map.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#define IS_PRESENT (UINT64_C(1) << 63)
#define IS_SWAPPED (UINT64_C(1) << 62)
#define IS_FROM_FILE (UINT64_C(1) << 61)

void page_map_open(PageMap *map, Span memory) {
    map->fd =
        sysconf(_SC_PAGESIZE) == HOST_PAGE ? open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC) : -1;
    map->memory = memory;
}

void page_map_close(const PageMap *map) {
    if (map->fd >= 0) close(map->fd);
}

bool page_may_be_written(PageMap *map, size_t index) {
    if (index % PAGE_MAP_BATCH == 0) {
        size_t count = MIN(PAGE_MAP_BATCH, map->memory.size / HOST_PAGE - index),
               size = count * sizeof *map->entries;
        off_t at =
            (off_t)(((uintptr_t)map->memory.data / HOST_PAGE + index) * sizeof *map->entries);
        if (pread(map->fd, map->entries, size, at) != (ssize_t)size)
            for (size_t i = 0; i < count; i++) map->entries[i] = IS_PRESENT;
    }
    uint64_t entry = map->entries[index % PAGE_MAP_BATCH];
    return entry & (IS_PRESENT | IS_SWAPPED) && !(entry & IS_FROM_FILE);
}

bool pages_forget_writes(Span memory) {
    int fd = memfd_create("proctor", MFD_CLOEXEC);
    if (fd < 0) return false;
    size_t done = 0;
    for (ssize_t put; (put = write(fd, memory.data + done, memory.size - done)) > 0;)
        done += (size_t)put;
    bool moved = done == memory.size && mmap(memory.data, memory.size, PROT_READ | PROT_WRITE,
                                             MAP_PRIVATE | MAP_FIXED, fd, 0) != MAP_FAILED;
    close(fd);
    return moved;
}
