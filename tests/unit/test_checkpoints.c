// A checkpoint brings back exactly the memory that it was taken of, however that was reached.
#include "base/random.h"
#include "engine/image.h"
#include "scenario/fork.h"
#include "support.h"

#define MEMORY_SIZE (6 * MIB)

typedef struct {
    Checkpoint *checkpoint;
    uint64_t hash;
} Saved;

static uint64_t memory_hash(Instance *instance) {
    Span memory = instance_memory(instance, MEMORY_GUEST);
    return hash_quick(0, bytes_at(memory.data, memory.size));
}

static void scribble(Instance *instance, Random *random) {
    Span memory = instance_memory(instance, MEMORY_GUEST);
    for (int64_t left = random_skewed(random, 5); left--;)
        memory.data[random_below(random, memory.size)] = (uint8_t)random_below(random, 3);
}

TEST(memory_comes_back_exactly_and_is_all_accounted_for) {
    proctor_game *game = load_guest("clean");
    proctor_script *script = script_of(NULL, 0);
    Runner *runners[3];
    Instance *instances[COUNT(runners)];
    for (size_t i = 0; i < COUNT(runners); i++) {
        runners[i] = runner_new((Subject){game, NULL}, script, (RunOptions){0}, NULL);
        instances[i] = runner_room(runners[i])->sandbox.instance;
    }
    Lineage *lineage = lineage_new(instances[0]);
    size_t fresh_bytes = lineage->bytes;
    assert_true(instance_grow_to(instances[0], MEMORY_GUEST, MEMORY_SIZE));
    memset(instance_memory(instances[0], MEMORY_GUEST).data + MIB / 2, 1, MEMORY_SIZE - MIB);
    Saved saved[4];
    for (size_t i = 0; i < COUNT(saved); i++)
        saved[i] = (Saved){checkpoint_take(lineage, instances[0], i ? saved[0].checkpoint : NULL),
                           memory_hash(instances[0])};
    assert_in_range(lineage->bytes, MEMORY_SIZE - MIB, MEMORY_SIZE);

    Random random = {1};
    for (int round = 0; round < 120; round++) {
        Instance *instance = instances[round % 2];
        const Saved *from = &random_pick(&random, saved);
        assert_true(checkpoint_restore(from->checkpoint, instance));
        assert_int_equal(memory_hash(instance), from->hash);
        scribble(instance, &random);
        Saved next = {checkpoint_take(lineage, instance, random_pick(&random, saved).checkpoint),
                      memory_hash(instance)};
        Saved *replaced = &random_pick(&random, saved);
        checkpoint_free(replaced->checkpoint);
        *replaced = next;
    }
    // By now the pages that nothing writes are no longer looked at, but a copy must include them.
    assert_int_not_equal(instance_backing(instances[0])->count, 0);
    assert_true(instance_copy_memory(instances[2], instances[0]));
    assert_int_equal(memory_hash(instances[2]), memory_hash(instances[0]));

    for (size_t i = 0; i < COUNT(saved); i++) checkpoint_free(saved[i].checkpoint);
    assert_int_equal(lineage->bytes, fresh_bytes);
    lineage_free(lineage);
    for (size_t i = 0; i < COUNT(runners); i++) runner_free(runners[i]);
    proctor_script_free(script);
    proctor_game_free(game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_comes_back_exactly_and_is_all_accounted_for)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
