#include "explore/seeds.h"

#include "base/file.h"
#include "explore/corpus.h"
#include "scenario/flatten.h"
#include "suite/discover.h"

#include <stdlib.h>

enum { MOST_SEED_STEPS = 5000, MOST_SEED_CALLBACKS = 20000 };

static bool is_for(Pool *pool, const Game *game, const Script *script) {
    if (script->guest == FOR_PLUGINS || script->skip ||
        script->room.seats_used > game_most_seats(game))
        return false;
    return !script->game ||
           paths_are_one_file(path_join(pool, script->folder, script->game), game->path) ||
           paths_are_one_file(path_join(pool, script->folder, script->game), game->folder);
}

// What would make a finding the script's doing, not the game's.
static bool is_fair(const Step *step) {
    return step->kind != STEP_HIBERNATE && (step->kind != STEP_STORE || step->amount <= 0);
}

static void make_fair(Script *flat) {
    size_t kept = 0;
    int64_t length = 0;
    EACH(step, &flat->steps) {
        length = saturating_add(length, steps_length(step, 1, flat->heartbeat));
        if (is_fair(step) && length <= MOST_SEED_CALLBACKS) flat->steps.items[kept++] = *step;
    }
    flat->steps.count = kept;
    flat->room.rules = RULES_ARCADE;
    flat->room.limits = NO_LIMITS;
    flat->strict = false;
}

static bool load(Pool *pool, const Game *game, const char *path, Scripts *flat, Scripts *sources,
                 Buffer *notes) {
    Error error;
    Script *source = script_load(path, AS_SCENARIO, &error), *seed = NULL;
    if (source && !vector_push(sources, source)) return proctor_script_free(source), false;
    if (source && !is_for(pool, game, source)) return true;
    if (source) seed = script_flatten(game, source, MOST_SEED_STEPS, &error);
    if (!seed)
        return buffer_printf(notes, "not used as a start: %.*s\n",
                             (int)strcspn(error.message, "\n"), error.message),
               true;
    make_fair(seed);
    return vector_push(flat, seed) || (proctor_script_free(seed), false);
}

bool seeds_load(const Game *game, const char *corpus, Scripts *flat, Scripts *sources,
                Buffer *notes, Error *error) {
    Discovered found = {0};
    Names saved = {0};
    Pool *pool = &found.pool;
    const char *smoke = path_join(pool, game->folder, "smoke.yaml");
    bool listed =
        discover_near(&found, game->folder, error) &&
        (!corpus || (folder_make(corpus, 0777, error) && folder_list(pool, corpus, &saved, error)));
    bool loaded = listed && (!file_exists(smoke) || load(pool, game, smoke, flat, sources, notes));
    for (size_t i = 0; loaded && i < found.files.count; i++)
        loaded = load(pool, game, found.files.items[i], flat, sources, notes);
    for (size_t i = 0; loaded && i < saved.count; i++)
        if (path_ends_with(saved.items[i], CORPUS_SUFFIX))
            loaded =
                load(pool, game, path_join(pool, corpus, saved.items[i]), flat, sources, notes);
    if (listed && (!loaded || pool->failed)) loaded = fail_memory(error);
    discovered_free(&found);
    return loaded;
}

void scripts_free(Scripts *scripts) {
    EACH(script, scripts) proctor_script_free(*script);
    free(scripts->items);
}
