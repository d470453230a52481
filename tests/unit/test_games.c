// The public way to load a game, build a script, run it and read the report.
#include "base/duration.h"
#include "support.h"

static proctor_report *run_steps(const char *guest, const proctor_step *steps, size_t count) {
    proctor_game *game = load_guest(guest);
    proctor_script *script = script_of(steps, count);
    proctor_report *report = proctor_run(game, script, NULL);
    assert_non_null(report);
    // A report must outlive both.
    proctor_script_free(script);
    proctor_game_free(game);
    return report;
}

static proctor_report *run_every_kind(void) {
    return run_steps("clean",
                     STEPS({PROCTOR_JOIN, 0}, {PROCTOR_JOIN, 1}, {PROCTOR_INPUT, 0, 'x'},
                           {PROCTOR_KEY, 1, .key = PROCTOR_KEY_ENTER},
                           {PROCTOR_ADVANCE, .nanoseconds = SECOND}, {PROCTOR_WAKE},
                           {PROCTOR_SHOT, .name = "both"}, {PROCTOR_SNAPSHOT_RESTORE},
                           {PROCTOR_WAKE}, {PROCTOR_SHOT, .name = "second", (const int[]){1}, 1},
                           {PROCTOR_LEAVE, 0}, {PROCTOR_CLOSE}));
}

TEST(each_step_has_a_row) {
    static const struct {
        const char *callback;
        uint64_t frames;
    } expected[] = {{"start", 0}, {"join", 1},  {"join", 2}, {"input", 0}, {"input", 2},
                    {"", 0},      {"wake", 2},  {"", 0},     {"", 0},      {"wake", 2},
                    {"", 0},      {"leave", 1}, {"close", 0}};
    proctor_report *report = run_every_kind();
    proctor_row row;
    for (size_t i = 0; i < COUNT(expected); i++) {
        assert_true(proctor_report_row(report, i, &row));
        assert_int_equal(row.index + 1, i);
        assert_string_equal(row.callback, expected[i].callback);
        assert_int_equal(row.frames, expected[i].frames);
        assert_int_equal(row.work > 0, *row.callback != 0);
        assert_int_equal(row.memory, proctor_report_peak_memory(report));
        assert_false(row.faulted || row.exit);
    }
    assert_false(proctor_report_row(report, COUNT(expected), &row));
    assert_int_equal(proctor_report_callbacks(report), 9);
    proctor_report_free(report);
}

TEST(a_pass_says_what_was_measured) {
    proctor_report *report = run_every_kind();
    assert_int_equal(proctor_report_status(report), PROCTOR_PASS);
    assert_int_equal(proctor_report_abi(report), 2);
    assert_contains(proctor_report_meta(report), "\"slug\":\"walk\"");
    assert_string_equal(verdict_named(report, "callback deadline").limit, "100ms");
    assert_string_equal(verdict_named(report, "linear memory").limit, "32 MiB");
    assert_contains(verdict_named(report, "linear memory").measured, "MiB");
    assert_int_equal(verdict_named(report, "hibernation determinism").status, PROCTOR_PASS);
    assert_shows(proctor_report_render(report, PROCTOR_JSON), "\"pass\"");
    proctor_report_free(report);
}

TEST(a_shot_holds_its_seats) {
    proctor_report *report = run_every_kind();
    assert_string_equal(proctor_report_shot_name(report, 0), "both");
    assert_string_equal(proctor_report_shot_name(report, 1), "second");
    assert_null(proctor_report_shot_name(report, 2));
    assert_shows(proctor_report_shot(report, 0, 0, PROCTOR_TEXT), "WALK tick 1\nseat0 score 0\n");
    assert_shows(proctor_report_shot(report, 1, 1, PROCTOR_TEXT), "WALK tick 2\nseat1 score 1\n");
    assert_shows(proctor_report_shot(report, 0, 1, PROCTOR_ANSI), "\x1b[0;1;38;2;255;200;0m@");
    assert_shows(proctor_report_shot(report, 0, 1, PROCTOR_SVG), "<svg");
    assert_null(proctor_report_shot(report, 1, 0, PROCTOR_TEXT));
    assert_null(proctor_report_shot(report, 2, 0, PROCTOR_TEXT));
    proctor_report_free(report);
}

TEST(a_fault_is_a_verdict_and_not_an_error) {
    proctor_report *report = run_steps("trap-close", STEPS({PROCTOR_JOIN}, {PROCTOR_CLOSE}));
    proctor_row row;
    assert_int_equal(proctor_report_status(report), PROCTOR_FAIL);
    assert_int_equal(verdict_named(report, "guest fault").step, 1);
    assert_contains(verdict_named(report, "guest fault").detail, "unreachable");
    assert_true(proctor_report_row(report, 2, &row) && row.faulted && row.exit);
    proctor_report_free(report);
}

TEST(a_restore_is_compared_with_an_uninterrupted_run) {
    proctor_game *game = load_guest("late-global");
    proctor_script *script = script_of(STEPS({PROCTOR_JOIN}));
    for (int i = 0; i < 50; i++) {
        proctor_step step = {i == 45 ? PROCTOR_SNAPSHOT_RESTORE : PROCTOR_WAKE};
        assert_true(proctor_script_add(script, step, NULL));
    }
    for (int keep = 0; keep < 2; keep++) {
        assert_true(proctor_script_set(script, "keep_globals", keep ? "true" : "false", NULL));
        proctor_report *report = proctor_run(game, script, NULL);
        assert_int_equal(verdict_named(report, "hibernation determinism").status,
                         keep ? PROCTOR_PASS : PROCTOR_FAIL);
        proctor_report_free(report);
    }
    proctor_script_free(script);
    proctor_game_free(game);
}

TEST(settings_reach_the_game) {
    proctor_game *game = load_guest("mirror-0");
    proctor_script *script =
        script_of(STEPS({PROCTOR_JOIN}, {PROCTOR_INPUT, 0, 'c'}, {PROCTOR_SHOT, .name = "a"}));
    assert_true(proctor_script_configure(script, "motto", "onward", 6, NULL));
    assert_true(proctor_script_set(script, "players", "[ada]", NULL));
    assert_true(proctor_script_set(script, "kv", "{0: {n: 7}}", NULL));
    proctor_report *report = proctor_smoke(game, script, false, NULL);
    assert_shows(proctor_report_shot(report, 0, 0, PROCTOR_TEXT), "config onward");
    assert_shows(proctor_report_shot(report, 0, 0, PROCTOR_TEXT), "kv 7\nyou ada");
    proctor_report_free(report);
    proctor_script_free(script);
    proctor_game_free(game);
}

TEST(a_leaderboard_can_be_required) {
    for (int declared = 0; declared < 2; declared++) {
        proctor_report *report = run_steps(declared ? "clean" : "relay", STEPS({PROCTOR_JOIN}));
        proctor_status wanted = declared ? PROCTOR_PASS : PROCTOR_FAIL;
        assert_int_equal(proctor_report_status(report), PROCTOR_PASS);
        assert_true(proctor_report_require_leaderboard(report, NULL));
        assert_int_equal(verdict_named(report, "leaderboard declared").status, wanted);
        assert_int_equal(proctor_report_status(report), wanted);
        proctor_report_free(report);
    }
}

TEST(a_game_that_fails_its_handshake_still_loads) {
    proctor_game *game = load_guest("spin-meta");
    proctor_script *script = script_of(STEPS({PROCTOR_JOIN}));
    assert_null(proctor_game_meta(game));
    proctor_report *reports[] = {proctor_inspect(game, NULL), proctor_run(game, script, NULL)};
    for (size_t i = 0; i < COUNT(reports); i++) {
        assert_int_equal(verdict_named(reports[i], "callback deadline").status, PROCTOR_FAIL);
        assert_string_equal(proctor_report_meta(reports[i]), "null");
        proctor_report_free(reports[i]);
    }
    proctor_script_free(script);
    proctor_game_free(game);
}

TEST(a_game_loads_from_bytes) {
    size_t size;
    char *bytes = proctor_read_file(GUESTS "clean.wasm", &size, NULL);
    assert_refused(proctor_game_from_bytes("half", bytes, size / 2, &error), "half: not valid");
    assert_refused(proctor_game_from_bytes("none", NULL, 0, &error), "it is empty");
    proctor_game *game = proctor_game_from_bytes("whole", bytes, size, NULL);
    free(bytes);
    assert_shows(proctor_game_meta(game), "\"maxPlayers\": 24");
    proctor_game_free(game);
    assert_refused(proctor_game_load(GUESTS "absent.wasm", &error), "No such file");
    assert_refused(proctor_game_load(GUESTS "plugin.wasm", &error), "not a shellcade game");
    assert_null(proctor_game_load(GUESTS "plugin.wasm", NULL));
}

TEST(a_bad_step_or_setting_is_an_error) {
    static const int twice[] = {1, 1}, beyond[] = {1024};
    static const struct {
        proctor_step step;
        const char *reason;
    } cases[] = {
        {{PROCTOR_CLOSE + 1}, "not a kind of step"},
        {{PROCTOR_JOIN, -1}, "not from 0 to 1023"},
        {{PROCTOR_JOIN, 1024}, "not from 0 to 1023"},
        {{PROCTOR_KEY}, "0 is not a key"},
        {{PROCTOR_KEY, .key = 256 + PROCTOR_KEY_ENTER}, "257 is not a key"},
        {{PROCTOR_ADVANCE, .nanoseconds = -1}, "cannot go back"},
        {{PROCTOR_SHOT}, "becomes a file name"},
        {{PROCTOR_SHOT, .name = "../a"}, "becomes a file name"},
        {{PROCTOR_SHOT, .name = "taken"}, "already a shot"},
        {{PROCTOR_SHOT, .name = "a", twice, 2}, "once each"},
        {{PROCTOR_SHOT, .name = "a", beyond, 1}, "not from 0 to 1023"},
    };
    proctor_script *script = script_of(STEPS({PROCTOR_SHOT, .name = "taken"}));
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refused(proctor_script_add(script, cases[i].step, &error), cases[i].reason);
    assert_refused(proctor_script_set(script, "sede", "7", &error), "seed");
    assert_refused(proctor_script_set(script, "seed", "[", &error), "not valid YAML");
    proctor_game *game = load_guest("clean");
    assert_true(proctor_script_set(script, "seats", "25", NULL));
    assert_refused(proctor_run(game, script, &error), "allows at most 24");
    assert_refused(proctor_room_open(game, script, &error), "allows at most 24");
    proctor_script_free(script);
    proctor_game_free(game);
}

TEST(a_refused_number_is_not_kept) {
    static const char *const refused[][2] = {
        {"heartbeat", "0"}, {"seats", "-1"},   {"capacity", "0"},
        {"mode", "loud"},   {"clock", "noon"}, {"limits", "{memory: 1}"},
    };
    proctor_game *game = load_guest("clean");
    proctor_script *script = script_of(STEPS({PROCTOR_JOIN}));
    assert_true(proctor_script_set(script, "steps", "[advance: 100ms, shot: a]", NULL));
    for (size_t i = 0; i < COUNT(refused); i++) {
        assert_refused(proctor_script_set(script, refused[i][0], refused[i][1], &error),
                       refused[i][0]);
        proctor_report *report = proctor_run(game, script, NULL);
        assert_non_null(report);
        assert_int_equal(proctor_report_status(report), PROCTOR_PASS);
        assert_shows(proctor_report_shot(report, 0, 0, PROCTOR_TEXT), "WALK tick 2\n");
        proctor_report_free(report);
    }
    proctor_script_free(script);
    proctor_game_free(game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_step_has_a_row),
        cmocka_unit_test(a_pass_says_what_was_measured),
        cmocka_unit_test(a_shot_holds_its_seats),
        cmocka_unit_test(a_fault_is_a_verdict_and_not_an_error),
        cmocka_unit_test(a_restore_is_compared_with_an_uninterrupted_run),
        cmocka_unit_test(settings_reach_the_game),
        cmocka_unit_test(a_leaderboard_can_be_required),
        cmocka_unit_test(a_game_that_fails_its_handshake_still_loads),
        cmocka_unit_test(a_game_loads_from_bytes),
        cmocka_unit_test(a_bad_step_or_setting_is_an_error),
        cmocka_unit_test(a_refused_number_is_not_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
