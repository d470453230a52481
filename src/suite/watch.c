#include "suite/watch.h"

#include "base/file.h"

#include <sys/stat.h>

static uint64_t fingerprint_file(uint64_t hash, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || S_ISDIR(status.st_mode)) return hash;
    int64_t facts[] = {status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_size,
                       (int64_t)status.st_ino};
    return hash_quick(hash_quick(hash, bytes_of(path)), bytes_at(facts, sizeof facts));
}

// Reports are often written beside the scenarios, and must not set off another run.
static bool is_input(const char *name) {
    return *name != '.' && !path_ends_with(name, ".xml") && !path_ends_with(name, ".html") &&
           !path_ends_with(name, ".log") && !path_ends_with(name, ".txt") &&
           (!path_ends_with(name, ".json") || path_ends_with(name, ".scenario.json"));
}

static uint64_t fingerprint(uint64_t hash, const char *path) {
    Pool pool = {0};
    Names names = {0};
    if (folder_exists(path)) folder_list(&pool, path, &names, NULL);
    for (size_t i = 0; i < names.count; i++)
        if (is_input(names.items[i]))
            hash = fingerprint_file(hash, path_join(&pool, path, names.items[i]));
    pool_free(&pool);
    return fingerprint_file(hash, path);
}

void results_watch(Results *results, const char *path) {
    buffer_add(&results->watched, bytes_at(path, strlen(path) + 1));
    results->fingerprint = fingerprint(results->fingerprint, path);
}

bool proctor_results_are_stale(const Results *results) {
    uint64_t hash = 0;
    for (Bytes rest = buffer_bytes(&results->watched); rest.size && !results->watched.failed;)
        hash = fingerprint(hash, (const char *)bytes_split(&rest, 0).data);
    return hash != results->fingerprint;
}
