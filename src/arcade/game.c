#include "arcade/game.h"

#include "arcade/build.h"
#include "arcade/services.h"
#include "base/file.h"

#include <stdlib.h>

// The kit's handshake runs on its runtime's stand-in clock and entropy.
#define HANDSHAKE_CLOCK (1640995200 * SECOND)
enum { HANDSHAKE_SEED = 42 };

static bool find_export(Game *game, GameExport export, Error *error) {
    const Outline *outline = module_outline(game->module);
    game->exports[export] = outline_find_function(outline, bytes_of(export_names[export]));
    if (game->exports[export] < 0)
        return fail(error, "%sit has no \"%s\" export",
                    export == EXPORT_ABI ? "not a shellcade game: " : "", export_names[export]);
    const FunctionType *type =
        outline_type_of(outline, outline->exports.items[game->exports[export]].index);
    return (!type->parameters.size && type->results.size <= 1) ||
           fail(error, "its \"%s\" export is %s, not () -> (i32)", export_names[export],
                signature_label(type_signature(type).text).text);
}

// Lends the output; null if the guest failed, which is for a verdict to say.
static const Bytes *ask(Game *game, Sandbox *sandbox, GameExport export) {
    const Outcome *outcome =
        sandbox_call(sandbox, game->exports[export], (Bytes){0}, ARCADE_DEADLINE);
    Outcome *kept = &game->handshake[export];
    *kept = *outcome;
    kept->output = (Bytes){0};
    kept->error = pool_bytes(&game->pool, outcome->error);
    kept->log = pool_bytes(&game->pool, outcome->log);
    return outcome_is_clean(outcome) ? &outcome->output : NULL;
}

static bool shake_hands(Game *game, Sandbox *sandbox, Error *error) {
    const Bytes *reply = ask(game, sandbox, EXPORT_ABI);
    if (!reply) return true;
    Reader reader = reader_of(*reply);
    uint32_t version = read_u32(&reader);
    if (reader.failed)
        return fail(error, "shellcade_abi gave %zu bytes, not the 4 of a version", reply->size);
    if (version != ABI_VERSION)
        return fail(error,
                    "an ABI v%u game, but the arcade runs only v%d; rebuild it with a v%d kit",
                    version, ABI_VERSION, ABI_VERSION);
    for (GameExport export = EXPORT_META; export < GAME_EXPORTS; export ++)
        if (!find_export(game, export, error)) return false;
    reply = ask(game, sandbox, EXPORT_META);
    return !reply || meta_decode(&game->meta, *reply) || fail_memory(error);
}

// ABI v1's frame functions returned nothing, so such a game fails to link before it can say so.
static bool check_frame_imports(const Outline *outline, Error *error) {
    for (uint32_t i = 0; i < outline->imports.count; i++) {
        const Import *import = &outline->imports.items[i];
        if (bytes_are(import->module, USER_MODULE) && !outline_type_of(outline, i)->results.size &&
            (bytes_are(import->name, "send") || bytes_are(import->name, "identical")))
            return fail(error,
                        "an ABI v1 game (its %s returns no epoch), but the arcade runs only v%d; "
                        "rebuild it with a v%d kit",
                        text_label(import->name).text, ABI_VERSION, ABI_VERSION);
    }
    return true;
}

static bool admit(Game *game, Buffer *wasm, Tier tier, Error *error) {
    game->module = module_new(wasm, error);
    if (!game->module || !find_export(game, EXPORT_ABI, error) ||
        !check_frame_imports(module_outline(game->module), error))
        return false;
    Sandbox sandbox = {0};
    SandboxSetup setup = {.module = game->module,
                          .tier = tier,
                          .memory_limit = ARCADE_MEMORY,
                          .clock = CLOCK_VIRTUAL,
                          .now = HANDSHAKE_CLOCK,
                          .seed = HANDSHAKE_SEED,
                          .find_import = find_service};
    bool admitted = sandbox_open(&sandbox, &setup, error) && shake_hands(game, &sandbox, error) &&
                    (!(sandbox.out_of_memory || game->pool.failed) || fail_memory(error));
    sandbox_close(&sandbox);
    return admitted;
}

static Game *game_new(const char *path, bool is_folder, Buffer *wasm, Tier tier, Error *error) {
    Game *game = wasm->failed ? NULL : calloc(1, sizeof *game);
    if (!game) return buffer_free(wasm), fail_memory(error), NULL;
    game->path = pool_text(&game->pool, bytes_of(path));
    game->folder = is_folder ? game->path : path_folder(&game->pool, path);
    if (admit(game, wasm, tier, error)) return game;
    fail_in(error, path);
    proctor_game_free(game);
    return NULL;
}

Game *proctor_game_load(const char *path, Error *error) {
    return game_load(path, TIER_BASELINE, error);
}

Game *game_load(const char *path, Tier tier, Error *error) {
    Buffer wasm = {0};
    bool is_folder = folder_exists(path);
    if (is_folder ? build_game(path, &wasm, error)
                  : file_read(path, MODULE_SIZE_LIMIT, &wasm, error))
        return game_new(path, is_folder, &wasm, tier, error);
    buffer_free(&wasm);
    return NULL;
}

Game *proctor_game_from_bytes(const char *name, const void *bytes, size_t size, Error *error) {
    Buffer wasm = {0};
    if (size > MODULE_SIZE_LIMIT)
        return fail(error, "%s: larger than the limit of %s", name,
                    size_label(MODULE_SIZE_LIMIT).text),
               NULL;
    buffer_add(&wasm, bytes_at(bytes, size));
    return game_new(name, false, &wasm, TIER_BASELINE, error);
}

void proctor_game_free(Game *game) {
    if (!game) return;
    module_free(game->module);
    meta_free(&game->meta);
    pool_free(&game->pool);
    free(game);
}

char *proctor_game_meta(const Game *game) {
    Buffer text = {0};
    if (!game_is_playable(game)) return NULL;
    json_add_borrowed(&text, game->meta.json, JSON_INDENT(2));
    return buffer_take(&text);
}
