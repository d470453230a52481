#include "arcade/build.h"

#include "base/file.h"
#include "base/process.h"
#include "engine/module.h"

#include <stdlib.h>

static bool run_toolchain(const char *const *arguments, const char *folder, Error *error) {
    return process_run(arguments, folder, NULL, error) ||
           fail(error, "cannot build %s: %s (a built .wasm file needs no toolchain)", folder,
                error ? error->message : "");
}

static bool build_with_tinygo(Pool *pool, const char *folder, Buffer *wasm, Error *error) {
    const char *scratch = folder_make_scratch(pool, error);
    if (!scratch) return false;
    const char *output = path_join(pool, scratch, "game.wasm");
    const char *arguments[] = {"tinygo", "build", "-opt=1",  "-no-debug", "-gc=conservative",
                               "-o",     output,  "-target", "wasip1",    "-buildmode=c-shared",
                               ".",      NULL};
    bool built = run_toolchain(arguments, folder, error) &&
                 file_read(output, MODULE_SIZE_LIMIT, wasm, error);
    folder_remove(scratch);
    return built;
}

static bool build_with_cargo(Pool *pool, const char *folder, Buffer *wasm, Error *error) {
    static const char *const arguments[] = {"cargo",    "build",         "--release",
                                            "--target", "wasm32-wasip1", NULL};
    if (!run_toolchain(arguments, folder, error)) return false;
    const char *release = path_join(pool, folder, "target/wasm32-wasip1/release"), *found = NULL;
    Names names = {0};
    size_t count = 0;
    if (!folder_list(pool, release, &names, error)) return false;
    for (size_t i = 0; i < names.count; i++)
        if (path_ends_with(names.items[i], ".wasm")) found = names.items[i], count++;
    if (count != 1) return fail(error, "%s: expected one .wasm file, found %zu", release, count);
    return file_read(path_join(pool, release, found), MODULE_SIZE_LIMIT, wasm, error);
}

static bool read_prebuilt(Pool *pool, const char *folder, Buffer *wasm, Error *error) {
    return file_read(path_join(pool, folder, "game.wasm"), MODULE_SIZE_LIMIT, wasm, error);
}

bool build_game(const char *folder, Buffer *wasm, Error *error) {
    static const struct {
        const char *marker;
        bool (*build)(Pool *pool, const char *folder, Buffer *wasm, Error *error);
    } kinds[] = {{"go.mod", build_with_tinygo},
                 {"Cargo.toml", build_with_cargo},
                 {"game.wasm", read_prebuilt}};
    Pool pool = {0};
    size_t kind = 0;
    while (kind < COUNT(kinds) && !file_exists(path_join(&pool, folder, kinds[kind].marker)))
        kind++;
    bool built = kind < COUNT(kinds)
                     ? kinds[kind].build(&pool, folder, wasm, error)
                     : fail(error, "%s has no go.mod, Cargo.toml or game.wasm", folder);
    if (pool.failed) built = fail_memory(error);
    pool_free(&pool);
    return built;
}
