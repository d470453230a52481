// Rooms on separate threads share a game and a script. Build with -DPROCTOR_SANITIZE=thread to
// have races reported. cmocka's assertions are for one thread, so the results are checked after.
#include "base/parallel.h"
#include "support.h"

#include <pthread.h>
#include <wasmtime.h>

enum { THREADS = 4, ROOMS = 24 };

// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer and the linker choose these names

// Wasmtime allocates inside a trap's handler, which is safe when the trap is a guest's.
__attribute__((visibility("default"))) const char *__tsan_default_suppressions(void) {
    return "signal:::";
}

// Wasmtime is not instrumented, so the sanitizer sees its compiler's threads call malloc but not
// the atomics that order them. Suppressing those reports would hide races in host functions too.
__typeof__(wasmtime_config_parallel_compilation_set)
    __real_wasmtime_config_parallel_compilation_set;

void __wrap_wasmtime_config_parallel_compilation_set(wasm_config_t *config, bool parallel) {
    __real_wasmtime_config_parallel_compilation_set(config, false);
}

// Nor does it see Wasmtime unmap one guest's memory and map another's at the same address. This
// lock shows it the order that the kernel gives those two.
static pthread_mutex_t mapping = PTHREAD_MUTEX_INITIALIZER;

__typeof__(wasmtime_instance_new) __real_wasmtime_instance_new;
__typeof__(wasmtime_store_delete) __real_wasmtime_store_delete;

wasmtime_error_t *__wrap_wasmtime_instance_new(wasmtime_context_t *store,
                                               const wasmtime_module_t *module,
                                               const wasmtime_extern_t *imports, size_t count,
                                               wasmtime_instance_t *instance, wasm_trap_t **trap) {
    pthread_mutex_lock(&mapping);
    wasmtime_error_t *problem =
        __real_wasmtime_instance_new(store, module, imports, count, instance, trap);
    pthread_mutex_unlock(&mapping);
    return problem;
}

void __wrap_wasmtime_store_delete(wasmtime_store_t *store) {
    pthread_mutex_lock(&mapping);
    __real_wasmtime_store_delete(store);
    pthread_mutex_unlock(&mapping);
}

// NOLINTEND(bugprone-reserved-identifier)

typedef struct {
    proctor_game *game;
    proctor_script *script;
    char *shots[ROOMS], *screens[ROOMS], *metadata[ROOMS];
} Shared;

static char *screen_after_restore(const proctor_game *game, int wakes) {
    proctor_room *room = proctor_room_open(game, NULL, NULL);
    size_t size;
    bool played = room && proctor_room_step(room, (proctor_step){PROCTOR_JOIN}, NULL, NULL);
    void *blob = played ? proctor_room_snapshot(room, &size, NULL) : NULL;
    played = blob && proctor_room_restore(room, blob, size, NULL);
    while (played && wakes--)
        played = proctor_room_step(room, (proctor_step){PROCTOR_WAKE}, NULL, NULL);
    char *screen = played ? proctor_room_screen(room, 0, PROCTOR_TEXT) : NULL;
    free(blob);
    proctor_room_free(room);
    return screen;
}

static void play(void *context, size_t index) {
    Shared *shared = context;
    shared->metadata[index] = proctor_game_meta(shared->game);
    proctor_report *report = proctor_run(shared->game, shared->script, NULL);
    if (report && proctor_report_status(report) == PROCTOR_PASS)
        shared->shots[index] = proctor_report_shot(report, 0, 0, PROCTOR_TEXT);
    proctor_report_free(report);
    shared->screens[index] = screen_after_restore(shared->game, (int)index);
}

TEST(rooms_on_separate_threads_do_not_meet) {
    Shared shared = {
        load_guest("clean"),
        script_of(STEPS({PROCTOR_JOIN}, {PROCTOR_KEY, .key = PROCTOR_KEY_ENTER},
                        {PROCTOR_SNAPSHOT_RESTORE}, {PROCTOR_WAKE}, {PROCTOR_SHOT, .name = "a"}))};
    parallel_for(ROOMS, THREADS, play, &shared);
    for (int i = 0; i < ROOMS; i++) {
        assert_shows(shared.metadata[i], "\"slug\": \"walk\"");
        assert_shows(shared.shots[i], "WALK tick 1\nseat0 score 1\n");
        assert_shows(shared.screens[i], label_printf("WALK tick %d\n", i).text);
    }
    proctor_script_free(shared.script);
    proctor_game_free(shared.game);
}

static void overflow(void *context, size_t index) {
    Shared *shared = context;
    proctor_report *report = proctor_run(shared->game, shared->script, NULL);
    shared->screens[index] = report ? proctor_report_render(report, PROCTOR_TEXT) : NULL;
    proctor_report_free(report);
}

TEST(a_guest_overflows_its_stack_on_any_thread) {
    Shared shared = {load_guest("recurse"),
                     script_of(STEPS({PROCTOR_JOIN}, {PROCTOR_KEY, .key = PROCTOR_KEY_RIGHT}))};
    parallel_for(THREADS, THREADS, overflow, &shared);
    for (int i = 0; i < THREADS; i++) assert_shows(shared.screens[i], "call stack exhausted");
    proctor_script_free(shared.script);
    proctor_game_free(shared.game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rooms_on_separate_threads_do_not_meet),
        cmocka_unit_test(a_guest_overflows_its_stack_on_any_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
