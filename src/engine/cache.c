#include "engine/cache.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/vector.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define CACHE_LIMIT (1024 * MIB)

typedef struct {
    char path[PATH_MAX];
} CacheEntry;

static bool is_private(const struct stat *status) {
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

// Its contents run as native code, so only this user may be able to write there.
static bool trusted_folder(CacheEntry *folder, bool create) {
    const char *base = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
    bool has_base = base && *base;
    if (!has_base && !(home && *home)) return false;
    snprintf(folder->path, sizeof folder->path, "%s/%sproctor", has_base ? base : home,
             has_base ? "" : ".cache/");
    struct stat status;
    return (!create || folder_make(folder->path, 0700, NULL)) && stat(folder->path, &status) == 0 &&
           is_private(&status);
}

static bool entry_in(const CacheEntry *folder, const char *name, CacheEntry *entry) {
    return snprintf(entry->path, sizeof entry->path, "%s/%s", folder->path, name) < PATH_MAX;
}

// The key is part of the checksum, so an entry under the wrong name is damaged too.
static uint64_t checksum(const char *key, Bytes code) {
    return hash_number(hash_quick(0, bytes_of(key)), hash_quick(0, code));
}

static bool is_intact(int fd, const char *key) {
    struct stat status;
    uint64_t stored;
    if (fstat(fd, &status) != 0 || !is_private(&status)) return false;
    size_t size = (size_t)status.st_size;
    if (size <= sizeof stored) return false;
    uint8_t *file = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
    if (file == MAP_FAILED) return false;
    memcpy(&stored, file + size - sizeof stored, sizeof stored);
    bool intact = stored == checksum(key, bytes_at(file, size - sizeof stored));
    munmap(file, size);
    return intact;
}

int cache_open(const char *key) {
    CacheEntry folder, entry;
    if (!trusted_folder(&folder, false) || !entry_in(&folder, key, &entry)) return -1;
    int fd = open(entry.path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0 || is_intact(fd, key)) return fd;
    close(fd);
    return -1;
}

typedef struct {
    time_t used;
    size_t size;
    char name[NAME_MAX + 1];
} Resident;

static int newest_first(const void *a, const void *b) {
    time_t first = ((const Resident *)a)->used, second = ((const Resident *)b)->used;
    return (first < second) - (first > second);
}

static void evict_oldest(const CacheEntry *folder) {
    DIR *listing = opendir(folder->path);
    if (!listing) return;
    VECTOR(Resident) residents = {0};
    struct stat status;
    for (struct dirent *item; (item = readdir(listing));) {
        if (fstatat(dirfd(listing), item->d_name, &status, 0) || !S_ISREG(status.st_mode)) continue;
        Resident resident = {MAX(status.st_atime, status.st_mtime), (size_t)status.st_size, ""};
        memcpy(resident.name, item->d_name, strlen(item->d_name));
        if (!vector_push(&residents, resident)) break;
    }
    if (residents.count) qsort(residents.items, residents.count, sizeof(Resident), newest_first);
    size_t total = 0;
    EACH(resident, &residents) {
        total += resident->size;
        if (total > CACHE_LIMIT) unlinkat(dirfd(listing), resident->name, 0);
    }
    free(residents.items);
    closedir(listing);
}

void cache_store(const char *key, Bytes code) {
    CacheEntry folder, entry;
    if (!trusted_folder(&folder, true) || !entry_in(&folder, key, &entry)) return;
    uint64_t sum = checksum(key, code);
    Bytes parts[] = {code, bytes_at(&sum, sizeof sum)};
    if (file_write_private(entry.path, parts, COUNT(parts), NULL)) evict_oldest(&folder);
}
