// The public ways to make a script.
#include "base/file.h"
#include "scenario/report.h"

#define KIT_CLOCK (1700000000 * SECOND)
enum { KIT_SEED = 42 };

Script *proctor_script_new(Error *error) {
    Script *script = script_new();
    if (!script) return fail_memory(error), NULL;
    script->room.first_seats = 0;
    script->room.rules = RULES_KIT;
    script->room.seed = KIT_SEED;
    script->room.clock = KIT_CLOCK;
    script->room.mode = MODE_PRIVATE;
    script->room.capacity = GAME_MAXIMUM;
    return script;
}

Script *proctor_script_for_play(const Game *game, Error *error) {
    Script *script = script_new();
    if (!script) return fail_memory(error), NULL;
    script->room.mode = MODE_PRIVATE;
    script->room.capacity = GAME_MAXIMUM;
    if (game_is_playable(game)) script->heartbeat = game->meta.heartbeat;
    return script;
}

bool proctor_script_configure(Script *script, const char *key, const void *value, size_t size,
                              Error *error) {
    return table_set(&script->room.config, bytes_of(key), bytes_at(value, size)) ||
           fail_memory(error);
}

static bool check_seat(int seat, Error *error) {
    return (seat >= 0 && seat < MOST_SEATS) ||
           fail(error, "seat %d is not from 0 to %d", seat, MOST_SEATS - 1);
}

static bool convert_shot(Script *keeper, proctor_step from, Step *step, Error *error) {
    int64_t *seats = pool_new(&keeper->pool, int64_t, from.seat_count);
    step->text = pool_bytes(&keeper->pool, bytes_of(from.name ? from.name : ""));
    if (keeper->pool.failed) return fail_memory(error);
    for (size_t i = 0; i < from.seat_count; i++)
        if (!check_seat((int)(seats[i] = from.seats[i]), error)) return false;
    step->list = (List){seats, from.seat_count, from.seat_count > 0};
    return (shot_sort_seats(step->list) ||
            fail(error, "a shot's seats must be listed once each")) &&
           script_name_shot(keeper, step->text, error);
}

bool step_from_public(Script *keeper, proctor_step from, Step *step, Error *error) {
    static const StepKind kinds[] = {STEP_JOIN,  STEP_LEAVE, STEP_INPUT,     STEP_INPUT, STEP_WAKE,
                                     STEP_PAUSE, STEP_SHOT,  STEP_HIBERNATE, STEP_CLOSE};
    if ((size_t)from.kind >= COUNT(kinds))
        return fail(error, "%d is not a kind of step", from.kind);
    if (from.kind == PROCTOR_KEY && (from.key < PROCTOR_KEY_ENTER || from.key > PROCTOR_KEY_CTRL_C))
        return fail(error, "%d is not a key", from.key);
    if (from.nanoseconds < 0) return fail(error, "the clock cannot go back");
    *step = (Step){kinds[from.kind], .seat = from.seat, .amount = from.nanoseconds,
                   .input = from.kind == PROCTOR_KEY ? key_input((uint8_t)from.key)
                                                     : rune_input(from.rune)};
    return check_seat(from.seat, error) &&
           (from.kind != PROCTOR_SHOT || convert_shot(keeper, from, step, error));
}

bool proctor_script_add(Script *script, proctor_step from, Error *error) {
    Step step;
    if (!step_from_public(script, from, &step, error)) return false;
    if (step.kind == STEP_JOIN)
        script->room.seats_used = MAX(script->room.seats_used, from.seat + 1);
    return vector_push(&script->steps, step) || fail_memory(error);
}

Script *proctor_script_beside(const char *game_path, Error *error) {
    if (!file_exists(game_path)) return fail_errno(error, game_path), NULL;
    Pool pool = {0};
    const char *path = path_join(
        &pool, folder_exists(game_path) ? game_path : path_folder(&pool, game_path), "smoke.yaml");
    Script *script = pool.failed ? (fail_memory(error), NULL) : script_load(path, AS_SMOKE, error);
    pool_free(&pool);
    return script;
}
