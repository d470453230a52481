// Ten thousand rooms leave memory, mappings and descriptors where the first few left them.
#include "base/file.h"
#include "support.h"

#include <malloc.h>

// A sanitizer has its own heap, which it is slow to reuse, and its own count of what is in use.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
__attribute__((weak)) size_t __sanitizer_get_current_allocated_bytes(void);

typedef struct {
    size_t heap, mappings, descriptors;
} Usage;

static Usage usage(void) {
    Usage now = {__sanitizer_get_current_allocated_bytes
                     ? __sanitizer_get_current_allocated_bytes()
                     : mallinfo2().uordblks + mallinfo2().hblkhd};
    Pool pool = {0};
    Names descriptors = {0};
    Buffer maps = {0};
    assert_true(folder_list(&pool, "/proc/self/fd", &descriptors, NULL));
    assert_true(file_read("/proc/self/maps", 64 * MIB, &maps, NULL));
    now.descriptors = descriptors.count;
    for (Bytes rest = buffer_bytes(&maps); rest.size; now.mappings++) bytes_split(&rest, '\n');
    buffer_free(&maps);
    pool_free(&pool);
    return now;
}

static void use_rooms(const proctor_game *game, int count) {
    for (int i = 0; i < count; i++) {
        proctor_room *room = proctor_room_open(game, NULL, NULL);
        assert_non_null(room);
        take_steps(room, STEPS({PROCTOR_JOIN}, {PROCTOR_INPUT, .rune = 'a'}));
        if (i % 10 == 0) take_steps(room, STEPS({PROCTOR_SNAPSHOT_RESTORE}, {PROCTOR_WAKE}));
        if (i % 2)
            proctor_report_free(proctor_room_finish(room, NULL));
        else
            proctor_room_free(room);
    }
}

static void use_games(const proctor_game *unused, int count) {
    for (int i = 0; i < count; i++) proctor_game_free(load_guest("relay"));
}

// The margins are far below one allocation or one mapping a turn.
static void assert_flat(void (*use)(const proctor_game *, int), int count) {
    proctor_game *game = load_guest("relay");
    use(game, 100);
    Usage before = usage();
    use(game, count);
    Usage after = usage();
    assert_int_equal(after.descriptors, before.descriptors);
    assert_in_range(after.mappings, 1, before.mappings + (size_t)count / 10);
    assert_in_range(after.heap, 1, before.heap + (size_t)count * 4);
    proctor_game_free(game);
}

TEST(ten_thousand_rooms_leave_nothing) { assert_flat(use_rooms, 10000); }
TEST(a_thousand_games_leave_nothing) { assert_flat(use_games, 1000); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ten_thousand_rooms_leave_nothing),
        cmocka_unit_test(a_thousand_games_leave_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
