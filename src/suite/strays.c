#include "suite/strays.h"

#include "suite/discover.h"
#include "suite/goldens.h"
#include "suite/ratchet.h"

#include <fnmatch.h>

static bool matches_path(const char *pattern, const char *path) {
    const char *slash = strchr(path, '/');
    return fnmatch(pattern, path, 0) == 0 || (slash && matches_path(pattern, slash + 1));
}

bool matches_filters(const proctor_test_options *options, const char *name, const char *path) {
    Pool pool = {0};
    bool matched = !options->filter_count;
    for (size_t i = 0; !matched && i < options->filter_count; i++) {
        const char *pattern = options->filters[i];
        matched = fnmatch(pattern, name, 0) == 0 || matches_path(pattern, path) ||
                  fnmatch(pattern, scenario_stem(&pool, path), 0) == 0;
    }
    pool_free(&pool);
    return matched;
}

bool is_selected(const proctor_test_options *options, const char *name, const char *path) {
    return matches_filters(options, name, path) &&
           (!options->shards || shard_of(path_name(path), options->shards) == options->shard);
}

// A smoke.yaml, or any other file, can be run by name and so have goldens.
static bool has_scenario(Pool *pool, const Names *names, const char *folder, const char *stem) {
    static const char *const suffixes[] = {".yaml", ".yml", ".json"};
    bool found = scenarios_with_stem(names, stem);
    for (size_t i = 0; !found && i < COUNT(suffixes); i++)
        found = file_exists(path_join(pool, folder, pool_printf(pool, "%s%s", stem, suffixes[i])));
    return found;
}

static bool check(Pool *pool, Results *results, const char *folder,
                  const proctor_test_options *options, Error *error) {
    const char *golden = path_join(pool, folder, "golden");
    Names names = {0}, stems = {0}, rows;
    if (!folder_list(pool, folder, &names, error) ||
        (folder_exists(golden) && !folder_list(pool, golden, &stems, error)))
        return false;
    for (size_t i = 0; i < stems.count; i++) {
        const char *stem = stems.items[i], *path = path_join(pool, golden, stem);
        if (!has_scenario(pool, &names, folder, stem) && is_selected(options, stem, path) &&
            goldens_exist(pool, path) &&
            !results_add_stray(results, path, FAILURE_GOLDEN,
                               "these goldens are orphaned: no scenario has their name; remove or "
                               "rename the folder",
                               error))
            return false;
    }
    for (RatchetList list = 0; list < RATCHET_LISTS; list++) {
        if (!ratchet_rows(pool, folder, list, &rows, error)) return false;
        for (size_t i = 0; i < rows.count; i++) {
            const char *stem = scenario_stem(pool, rows.items[i]);
            bool well_named =
                strcmp(path_name(rows.items[i]), pool_printf(pool, "%s.yaml", stem)) == 0;
            if ((!well_named || !has_scenario(pool, &names, folder, stem)) &&
                is_selected(options, stem, rows.items[i]) &&
                !results_add_stray(
                    results, rows.items[i], FAILURE_RATCHET,
                    "this row names no scenario; a row for a.scenario.yaml is called a.yaml",
                    error))
                return false;
        }
    }
    return !pool->failed || fail_memory(error);
}

bool strays_check(Results *results, const char *folder, const proctor_test_options *options,
                  Error *error) {
    Pool pool = {0};
    bool checked = check(&pool, results, folder, options, error);
    pool_free(&pool);
    return checked;
}
