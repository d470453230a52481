// A room taken a step at a time, and its snapshots.
#include "base/duration.h"
#include "base/random.h"
#include "forge.h"
#include "support.h"

static proctor_room *open_with_player(const proctor_game *game) {
    proctor_room *room = proctor_room_open(game, NULL, NULL);
    assert_non_null(room);
    take_steps(room, STEPS({PROCTOR_JOIN}));
    return room;
}

static Buffer snapshot_of(proctor_room *room) {
    Buffer blob = {0};
    blob.data = proctor_room_snapshot(room, &blob.size, NULL);
    assert_non_null(blob.data);
    return blob;
}

static void assert_finishes(proctor_room *room, proctor_status status) {
    proctor_report *report = proctor_room_finish(room, NULL);
    assert_non_null(report);
    assert_int_equal(proctor_report_status(report), status);
    proctor_report_free(report);
}

TEST(a_room_shows_each_step) {
    proctor_game *game = load_guest("clean");
    proctor_room *room = open_with_player(game);
    proctor_row row;
    assert_true(
        proctor_room_step(room, (proctor_step){PROCTOR_KEY, .key = PROCTOR_KEY_ENTER}, &row, NULL));
    assert_string_equal(row.callback, "input");
    assert_int_equal(row.index, 1);
    assert_int_equal(row.frames, 1);
    assert_shows(proctor_room_screen(room, 0, PROCTOR_TEXT), "seat0 score 1");
    assert_null(proctor_room_screen(room, 1, PROCTOR_TEXT));
    assert_null(proctor_room_screen(room, -1, PROCTOR_TEXT));
    assert_refused(proctor_room_step(room, (proctor_step){PROCTOR_JOIN, -1}, NULL, &error), "seat");
    take_steps(room, STEPS({PROCTOR_SHOT, .name = "scored"}, {PROCTOR_WAKE}));
    proctor_report *report = proctor_room_finish(room, NULL);
    assert_int_equal(proctor_report_status(report), PROCTOR_PASS);
    assert_string_equal(proctor_report_shot_name(report, 0), "scored");
    assert_shows(proctor_report_shot(report, 0, 0, PROCTOR_TEXT), "WALK tick 0");
    proctor_report_free(report);
    proctor_game_free(game);
}

TEST(a_step_that_the_arcade_forbids_fails_the_report_and_spares_the_room) {
    proctor_game *game = load_guest("clean");
    proctor_script *script = proctor_script_for_play(game, NULL);
    proctor_room *room = proctor_room_open(game, script, NULL);
    take_steps(room, STEPS({PROCTOR_LEAVE, 3}, {PROCTOR_WAKE}));
    assert_shows(proctor_room_screen(room, 0, PROCTOR_TEXT), "WALK tick 1");
    proctor_report *report = proctor_room_finish(room, NULL);
    assert_contains(verdict_named(report, "expect").detail, "seat 3 is not in the room");
    proctor_report_free(report);
    proctor_script_free(script);
    proctor_game_free(game);
}

TEST(a_faulted_room_has_no_snapshot_but_takes_one) {
    proctor_game *game = load_guest("trap-close");
    proctor_room *room = open_with_player(game);
    Buffer blob = snapshot_of(room);
    take_steps(room, STEPS({PROCTOR_CLOSE}));
    assert_refused(proctor_room_snapshot(room, &(size_t){0}, &error), "has faulted");
    assert_true(proctor_room_restore(room, blob.data, blob.size, NULL));
    take_steps(room, STEPS({PROCTOR_WAKE}));
    assert_shows(proctor_room_screen(room, 0, PROCTOR_TEXT), "WALK tick 1");
    assert_finishes(room, PROCTOR_FAIL);
    buffer_free(&blob);
    proctor_game_free(game);
}

TEST(a_game_that_did_not_load_has_a_room_that_says_so) {
    proctor_game *game = load_guest("spin-meta");
    proctor_room *room = open_with_player(game);
    assert_null(proctor_room_screen(room, 0, PROCTOR_TEXT));
    assert_refused(proctor_room_snapshot(room, &(size_t){0}, &error), "did not load");
    assert_refused(proctor_room_restore(room, "", 0, &error), "did not load");
    assert_finishes(room, PROCTOR_FAIL);
    proctor_game_free(game);
}

enum { SEATS = 3 };

static void play_at_random(proctor_room *room, Random *random, int count) {
    static const proctor_step_kind kinds[] = {PROCTOR_JOIN,  PROCTOR_LEAVE, PROCTOR_INPUT,
                                              PROCTOR_INPUT, PROCTOR_WAKE,  PROCTOR_ADVANCE};
    // The store is not in a snapshot, so nothing is typed that writes to it.
    static const uint32_t runes[] = {'r', 'r', 'g', 'b', 'w', 'e'};
    while (count--) {
        proctor_step step = {random_pick(random, kinds)};
        step.seat = (int)random_below(random, SEATS);
        step.rune = random_pick(random, runes);
        step.nanoseconds = (int64_t)random_below(random, HOUR);
        take_steps(room, &step, 1);
    }
}

// The mirror draws a hash of every payload, its clocks and its entropy.
TEST(a_restored_room_plays_on_as_the_original_does) {
    proctor_game *game = load_guest("mirror-0");
    for (uint64_t seed = 0; seed < 20; seed++) {
        Random random = {seed};
        proctor_script *elsewhere = proctor_script_new(NULL);
        assert_true(proctor_script_set(elsewhere, "seed", "9", NULL));
        assert_true(proctor_script_set(elsewhere, "capacity", "1", NULL));
        proctor_room *rooms[] = {open_with_player(game), proctor_room_open(game, elsewhere, NULL)};
        play_at_random(rooms[0], &random, 20);
        Buffer blob = snapshot_of(rooms[0]);
        assert_true(proctor_room_restore(rooms[1], blob.data, blob.size, NULL));
        buffer_free(&blob);
        char *screens[COUNT(rooms)];
        for (size_t i = 0; i < COUNT(rooms); i++) {
            play_at_random(rooms[i], &(Random){seed, random.draws}, 20);
            take_steps(rooms[i], STEPS({PROCTOR_JOIN}));
            assert_non_null(screens[i] = proctor_room_screen(rooms[i], 0, PROCTOR_ANSI));
            assert_finishes(rooms[i], PROCTOR_PASS);
        }
        assert_string_equal(screens[0], screens[1]);
        free(screens[0]), free(screens[1]);
        proctor_script_free(elsewhere);
    }
    proctor_game_free(game);
}

TEST(a_snapshot_is_bound_to_its_module_and_fits_the_cap) {
    proctor_game *game = load_guest("clean"), *other = load_guest("trap-close");
    proctor_script *small = proctor_script_new(NULL);
    assert_true(proctor_script_set(small, "limits", "{memory: 1MiB}", NULL));
    proctor_room *rooms[] = {open_with_player(game), open_with_player(other),
                             proctor_room_open(game, small, NULL)};
    Buffer blob = snapshot_of(rooms[0]);
    assert_refused(proctor_room_restore(rooms[1], blob.data, blob.size, &error), "another module");
    assert_refused(proctor_room_restore(rooms[2], blob.data, blob.size, &error), "cap");
    buffer_free(&blob);
    for (size_t i = 0; i < COUNT(rooms); i++) proctor_room_free(rooms[i]);
    proctor_script_free(small);
    proctor_game_free(game);
    proctor_game_free(other);
}

TEST(a_damaged_snapshot_leaves_the_room_as_it_was) {
    proctor_game *game = load_guest("clean");
    proctor_room *room = open_with_player(game);
    Buffer blob = snapshot_of(room);
    take_steps(room, STEPS({PROCTOR_WAKE}));
    // Every byte of the header, and a spread of the rest.
    for (size_t at = 0; at < blob.size; at += at < SNAPSHOT_BODY_AT ? 1 : blob.size / 40) {
        assert_refused(proctor_room_restore(room, blob.data, at, &error), "snapshot");
        blob.data[at] ^= 0xFF;
        assert_refused(proctor_room_restore(room, blob.data, blob.size, &error), "snapshot");
        blob.data[at] ^= 0xFF;
    }
    blob.data[SNAPSHOT_FORMAT_AT] = 2;
    assert_refused(proctor_room_restore(room, blob.data, blob.size, &error), "has format 2");
    take_steps(room, STEPS({PROCTOR_WAKE}));
    assert_shows(proctor_room_screen(room, 0, PROCTOR_TEXT), "WALK tick 2");
    assert_finishes(room, PROCTOR_PASS);
    buffer_free(&blob);
    proctor_game_free(game);
}

static bool restore_forged(proctor_room *room, Bytes genuine, Bytes body, proctor_error *error) {
    Buffer blob = snapshot_seal(genuine, body);
    bool restored = proctor_room_restore(room, blob.data, blob.size, error);
    buffer_free(&blob);
    return restored;
}

TEST(a_good_checksum_does_not_excuse_an_impossible_state) {
    // The top bytes of the clock, the mode and the capacity.
    static const size_t places[] = {7, 23, 31};
    proctor_game *game = load_guest("relay");
    proctor_room *room = open_with_player(game);
    Buffer blob = snapshot_of(room), body = snapshot_open(buffer_bytes(&blob));
    Bytes genuine = buffer_bytes(&blob), whole = buffer_bytes(&body);
    assert_true(restore_forged(room, genuine, whole, NULL));
    for (size_t i = 0; i < COUNT(places); i++) {
        body.data[places[i]] ^= 0x80;
        assert_refused(restore_forged(room, genuine, whole, &error), "damaged");
        body.data[places[i]] ^= 0x80;
    }
    static const size_t cuts[] = {1, 64 * KIB};
    for (size_t i = 0; i < COUNT(cuts); i++)
        assert_refused(
            restore_forged(room, genuine, bytes_first(whole, whole.size - cuts[i]), &error),
            "damaged");
    assert_finishes(room, PROCTOR_PASS);
    buffer_free(&blob), buffer_free(&body);
    proctor_game_free(game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_room_shows_each_step),
        cmocka_unit_test(a_step_that_the_arcade_forbids_fails_the_report_and_spares_the_room),
        cmocka_unit_test(a_faulted_room_has_no_snapshot_but_takes_one),
        cmocka_unit_test(a_game_that_did_not_load_has_a_room_that_says_so),
        cmocka_unit_test(a_restored_room_plays_on_as_the_original_does),
        cmocka_unit_test(a_snapshot_is_bound_to_its_module_and_fits_the_cap),
        cmocka_unit_test(a_damaged_snapshot_leaves_the_room_as_it_was),
        cmocka_unit_test(a_good_checksum_does_not_excuse_an_impossible_state),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
