// Fails each of Proctor's own allocations in turn. A job must then give its usual answer or say
// that memory ran out; the sanitizers catch a crash or a leak. CMakeLists.txt diverts the calls.
#include "base/file.h"
#include "scenario/report.h"
#include "suite/golden_file.h"
#include "support.h"

#include <errno.h>

// The allocation that takes this to zero fails.
static _Atomic int64_t countdown;

static bool may_allocate(void) { return --countdown != 0; }

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
void *__wrap_malloc(size_t size) { return may_allocate() ? malloc(size) : NULL; }
void *__wrap_calloc(size_t count, size_t size) {
    return may_allocate() ? calloc(count, size) : NULL;
}
void *__wrap_realloc(void *old, size_t size) { return may_allocate() ? realloc(old, size) : NULL; }
void *__wrap_reallocarray(void *old, size_t count, size_t size) {
    return may_allocate() ? reallocarray(old, count, size) : NULL;
}
// NOLINTEND(bugprone-reserved-identifier)

// Gives its answer as text, or null with the reason.
typedef char *Job(const void *subject, Error *error);

static void fail_each_allocation(Job *job, const void *subject, const char *answer) {
    Error error = {""};
    countdown = 0;
    char *usual = job(subject, &error);
    assert_contains(usual ? usual : error.message, answer);
    assert_non_null(usual);
    int64_t failing = 0;
    for (bool reached = true; reached;) {
        countdown = ++failing;
        *error.message = 0;
        char *given = job(subject, &error);
        // A worker counts on by itself, and may get further than its parent.
        reached = countdown <= 0 || !given;
        countdown = 0;
        bool says_why =
            strstr(error.message, "out of memory") || strstr(error.message, strerror(ENOMEM));
        if (given ? strcmp(given, usual) != 0 : !says_why)
            fail_msg("allocation %d gave: %s", (int)failing, given ? given : error.message);
        free(given);
    }
    assert_true(failing > 1);
    print_message("failed each of %d allocations\n", (int)failing - 1);
    free(usual);
}

// For the functions whose only failure is to run out of memory.
static char *or_no_memory(char *text, Error *error) {
    if (!text) fail_memory(error);
    return text;
}

// All that a report says but real time. Frees it.
static char *summarise(Report *report, Error *error) {
    if (!report) return NULL;
    Buffer text = {0};
    proctor_verdict verdict;
    proctor_row row;
    buffer_printf(&text, "%s %s\n", proctor_report_status(report) ? "failed" : "passed",
                  proctor_report_meta(report));
    for (size_t i = 0; proctor_report_verdict(report, i, &verdict); i++)
        if (verdict.status) buffer_printf(&text, "%s: %s\n", verdict.name, verdict.detail);
    for (size_t i = 0; proctor_report_row(report, i, &row); i++)
        buffer_printf(&text, "%s %d %d\n", row.callback, (int)row.work, (int)row.frames);
    EACH(shot, &report->shots) golden_write(&text, shot);
    proctor_report_free(report);
    return or_no_memory(buffer_take(&text), error);
}

static char *load_game(const void *path, Error *error) {
    proctor_game *game = proctor_game_load(path, error);
    char *answer = game ? summarise(proctor_inspect(game, error), error) : NULL;
    proctor_game_free(game);
    return answer;
}

TEST(loading_a_game) { fail_each_allocation(load_game, GUESTS "mirror-3.wasm", "passed"); }

TEST(compiling_a_game) {
    const char *cache = getenv("XDG_CACHE_HOME");
    setenv("XDG_CACHE_HOME", "/dev/null", true);
    fail_each_allocation(load_game, GUESTS "relay.wasm", "passed");
    setenv("XDG_CACHE_HOME", cache ? cache : "", true);
}

typedef struct {
    const proctor_game *game;
    const char *path, *text;
} Scenario;

static char *run_scenario(const void *subject, Error *error) {
    const Scenario *scenario = subject;
    Script *script = script_parse(scenario->path, bytes_of(scenario->text), AS_SCENARIO, error);
    char *answer = script ? summarise(proctor_run(scenario->game, script, error), error) : NULL;
    proctor_script_free(script);
    return answer;
}

static void check_scenario(const char *guest, const char *text, const char *answer) {
    proctor_game *game = load_guest(guest);
    Scenario scenario = {game, *text == '{' ? "a.json" : "a.yaml", text};
    fail_each_allocation(run_scenario, &scenario, answer);
    proctor_game_free(game);
}

TEST(a_scenario_that_passes) {
    check_scenario("clean",
                   "seats: 2\nplayers: [ada, {character: {glyph: x}}]\nkv: {0: &old {wins: 0}}\n"
                   "config: {a: !!binary /w==}\n"
                   "steps: [{config: *old}, {key: enter}, {leave: 1},\n"
                   " {expect: {posted: [{seat: 1, status: dnf}]}}, {join: 1}, {hibernate: },\n"
                   " {until: {text: tick 2, matches: 'score 1$'}}, {shot: a},\n"
                   " {repeat: 9, steps: [key: enter]},\n"
                   " {expect: {result: [{seat: 0}], kv: {wins: 1}, cell: {at: '@', bold: true}}}]",
                   "passed");
}

TEST(a_scenario_that_uses_every_service) {
    check_scenario("mirror-3",
                   "{\"config\": {\"motto\": \"on\"}, \"steps\": [{\"text\": \"kcwgbdb\"},"
                   " {\"expect\": {\"log\": \"hello\"}}, {\"shot\": \"a\"}]}",
                   "config on");
}

TEST(scenarios_that_fail) {
    static const char *const expectations[] = {
        "not_text: WALK", "text: absent",    "matches: absent",         "log: absent",
        "posted: []",     "kv: {wins: two}", "cell: {at: '@', rune: x}"};
    for (size_t i = 0; i < COUNT(expectations); i++)
        check_scenario(
            "clean", label_printf("steps: [leave: 0, join: 0, expect: {%s}]", expectations[i]).text,
            "expect: ");
}

TEST(games_that_fail) {
    const char *script =
        "steps: [key: enter, shot: a, advance: 2.5s, hibernate: , wake: , close: ]";
    check_scenario("trap-close", script, "guest fault: ");
    check_scenario("late-global", script, "hibernation determinism: ");
    check_scenario("escape-cell", script, "cell content: ");
}

// Like a careless caller, this goes on after an error.
static char *snapshot_and_restore(const void *game, Error *error) {
    proctor_room *room = proctor_room_open(game, NULL, error);
    if (!room) return NULL;
    size_t size;
    proctor_room_step(room, (proctor_step){PROCTOR_JOIN}, NULL, error);
    void *blob = proctor_room_snapshot(room, &size, error);
    if (blob) proctor_room_restore(room, blob, size, error);
    free(blob);
    proctor_room_step(room, (proctor_step){PROCTOR_CLOSE}, NULL, error);
    return summarise(proctor_room_finish(room, error), error);
}

TEST(a_room_and_its_snapshot) {
    proctor_game *game = load_guest("trap-close");
    fail_each_allocation(snapshot_and_restore, game, "guest fault: ");
    proctor_game_free(game);
}

typedef struct {
    const Report *report;
    proctor_format format;
} Rendering;

static char *render(const void *subject, Error *error) {
    const Rendering *rendering = subject;
    return or_no_memory(proctor_report_render(rendering->report, rendering->format), error);
}

TEST(rendering_a_failure) {
    static const proctor_format formats[] = {PROCTOR_TEXT, PROCTOR_ANSI, PROCTOR_JSON,
                                             PROCTOR_HTML};
    proctor_game *game = load_guest("trap-close");
    Script *script = script_of(STEPS({PROCTOR_JOIN}, {PROCTOR_SHOT, .name = "a"}, {PROCTOR_CLOSE}));
    Report *report = proctor_smoke(game, script, true, NULL);
    for (size_t i = 0; i < COUNT(formats); i++)
        fail_each_allocation(render, &(Rendering){report, formats[i]}, "unreachable");
    proctor_report_free(report);
    proctor_script_free(script);
    proctor_game_free(game);
}

// Frees the results.
static char *first_report(Results *results, Error *error) {
    if (!results) return NULL;
    assert_int_not_equal(results->reports.count, 0);
    Report *report = results->reports.items[0];
    char *answer = NULL;
    if (report->error)
        error_write(error, "%s", report->error);
    else
        results->reports.items[0] = NULL, answer = summarise(report, error);
    proctor_results_free(results);
    return answer;
}

static char *check_quickly(const void *subject, Error *error) {
    const char *path = subject;
    return first_report(proctor_check(&path, 1, &(proctor_check_options){.quick = true}, error),
                        error);
}

TEST(a_quick_check) { fail_each_allocation(check_quickly, GUESTS "clean.wasm", "passed"); }

// A search that finds a fault, shrinks it and saves it.
static char *explore_briefly(const void *game, Error *error) {
    proctor_explore_options options = {
        .runs = &(uint64_t){10}, .seed = 1, .jobs = 1, .out = "found"};
    return first_report(proctor_explore(game, &options, error), error);
}

TEST(a_search) {
    proctor_game *game = load_guest("trap-quick");
    fail_each_allocation(explore_briefly, game, "guest fault: ");
    proctor_game_free(game);
}

static char *test_folder(const void *subject, Error *error) {
    const char *path = subject;
    proctor_test_options options = {.jobs = 1, .update = true, .game = GUESTS "clean.wasm"};
    return first_report(proctor_test(&path, 1, &options, error), error);
}

TEST(a_suite) {
    Bytes text = bytes_of("steps: [key: enter, shot: a]");
    assert_true(file_write_parts("suite/a.scenario.yaml", &text, 1, NULL));
    fail_each_allocation(test_folder, "suite", "passed");
}

static char *call_plugin(const void *path, Error *error) {
    proctor_plugin *plugin = proctor_plugin_load(path, error);
    proctor_sandbox *sandbox =
        plugin ? proctor_sandbox_open(plugin, &(proctor_sandbox_options){.few_calls = true}, error)
               : NULL;
    proctor_call call;
    char *answer = NULL;
    if (sandbox && proctor_sandbox_call(sandbox, "echo", "hello", 5, &call, error))
        answer = or_no_memory(proctor_clean_text(call.output, call.output_size), error);
    proctor_sandbox_free(sandbox);
    proctor_plugin_free(plugin);
    return answer;
}

TEST(calling_a_plugin) { fail_each_allocation(call_plugin, GUESTS "plugin.wasm", "hello"); }

static char *rewrite_golden(const void *text, Error *error) {
    Shot shot = {0};
    Buffer again = {0};
    bool read = golden_read(&shot, "a", bytes_of(text), error);
    if (read) golden_write(&again, &shot);
    shot_free(&shot);
    return read ? or_no_memory(buffer_take(&again), error) : NULL;
}

TEST(a_golden) {
    const char *text = "proctor golden 1\n\nseat 0 2\n 0 |a|\n\nseat 1\n 1 |b|\n";
    fail_each_allocation(rewrite_golden, text, text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loading_a_game),
        cmocka_unit_test(compiling_a_game),
        cmocka_unit_test(a_scenario_that_passes),
        cmocka_unit_test(a_scenario_that_uses_every_service),
        cmocka_unit_test(scenarios_that_fail),
        cmocka_unit_test(games_that_fail),
        cmocka_unit_test(a_room_and_its_snapshot),
        cmocka_unit_test(rendering_a_failure),
        cmocka_unit_test(a_quick_check),
        cmocka_unit_test(a_search),
        cmocka_unit_test(a_suite),
        cmocka_unit_test(calling_a_plugin),
        cmocka_unit_test(a_golden),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
