#include "suite/discover.h"

#include "base/hash.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { DEEPEST_FOLDER = 64 };

static const char *const suffixes[] = {".scenario.yaml", ".scenario.yml", ".scenario.json",
                                       ".yaml",          ".yml",          ".json"};
enum { SCENARIO_SUFFIXES = 3 };

static size_t suffix_of(const char *name) {
    size_t at = 0;
    while (at < COUNT(suffixes) && !path_ends_with(name, suffixes[at])) at++;
    return at;
}

static Bytes stem_of(const char *name) {
    size_t suffix = suffix_of(name);
    return bytes_at(name, strlen(name) - (suffix < COUNT(suffixes) ? strlen(suffixes[suffix]) : 0));
}

// A stem names a folder, so it must not be one of the names that lead elsewhere.
const char *scenario_stem(Pool *pool, const char *path) {
    Bytes stem = stem_of(path_name(path));
    return pool_text(pool,
                     stem.size > strspn(path_name(path), ".") ? stem : bytes_of(path_name(path)));
}

static bool name_precedes(const void *name, const void *stem) {
    return strcmp(*(const char *const *)name, stem) < 0;
}

size_t scenarios_with_stem(const Names *names, const char *stem) {
    size_t low = vector_place(names, stem, name_precedes), count = 0, size = strlen(stem);
    for (; low < names->count && strncmp(names->items[low], stem, size) == 0 &&
           (uint8_t)names->items[low][size] <= '.';
         low++)
        count += suffix_of(names->items[low]) < SCENARIO_SUFFIXES
                     ? bytes_are(stem_of(names->items[low]), stem)
                     : 0;
    return count;
}

size_t shard_of(const char *name, size_t shards) {
    return 1 + hash_quick(0, bytes_of(name)) % shards;
}

// The same file may be reached by two paths, or by two links that are different scenarios.
static bool is_new(Discovered *found, const char *path, const struct stat *status) {
    uint64_t identity[] = {__builtin_bswap64(status->st_ino), status->st_dev,
                           S_ISDIR(status->st_mode) ? 0 : hash_quick(0, bytes_of(path_name(path)))};
    if (table_get(&found->seen, bytes_at(identity, sizeof identity))) return false;
    found->pool.failed |= !table_set(&found->seen, bytes_at(identity, sizeof identity), (Bytes){0});
    return true;
}

static bool is_searched(const char *name) {
    static const char *const passed_over[] = {"golden", "node_modules", "target", NULL};
    return *name != '.' && text_lookup(bytes_of(name), passed_over) < 0;
}

static bool search(Discovered *found, const char *folder, int depth, Error *error) {
    Names names;
    if (!folder_list(&found->pool, folder, &names, error)) return false;
    found->pool.failed |= !vector_push(&found->folders, folder);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i], *path = path_join(&found->pool, folder, name);
        struct stat status;
        if (*name == '.' || lstat(path, &status) != 0) continue;
        if (!S_ISDIR(status.st_mode))
            found->pool.failed |= suffix_of(name) < SCENARIO_SUFFIXES &&
                                  is_new(found, path, &status) && !vector_push(&found->files, path);
        else if (depth && is_searched(name) && is_new(found, path, &status) &&
                 !search(found, path, depth - 1, error) && depth > 1)
            return false;
    }
    return !found->pool.failed || fail_memory(error);
}

bool discover(Discovered *found, const char *path, Error *error) {
    struct stat status;
    bool is_folder = folder_exists(path);
    if ((is_folder ? stat : lstat)(path, &status) != 0) return fail_errno(error, path);
    if (!is_new(found, path, &status)) return true;
    path = pool_text(&found->pool, bytes_of(path));
    if (is_folder) return search(found, path, DEEPEST_FOLDER, error);
    const char *home = path_folder(&found->pool, path);
    bool known = false;
    EACH(other, &found->homes) known |= strcmp(*other, home) == 0;
    return (vector_push(&found->files, path) && (known || vector_push(&found->homes, home))) ||
           fail_memory(error);
}

bool discover_near(Discovered *found, const char *folder, Error *error) {
    return search(found, folder, 1, error);
}

void discovered_free(Discovered *found) {
    free(found->files.items);
    free(found->folders.items);
    free(found->homes.items);
    table_free(&found->seen);
    pool_free(&found->pool);
}
