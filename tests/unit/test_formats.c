// What is written is read back the same, for many seeded values of each format.
#include "arcade/context.h"
#include "arcade/screen.h"
#include "base/random.h"
#include "scenario/write_script.h"
#include "suite/golden_file.h"
#include "support.h"

// Of any magnitude alike.
static int64_t any_amount(Random *random) {
    uint64_t bits = random_next(random) >> 1;
    return (int64_t)(bits >> random_below(random, 63));
}

static uint32_t any_rune(Random *random) {
    static const uint32_t awkward[] = {0,    ' ',  '"',    '\\',   '|',    '\n',   '\t',   '#',
                                       0x7F, 0x85, 0x2028, 0xFEFF, 0xFFFF, 0xD800, 0x4E16, ~0U};
    if (random_one_in(random, 2)) return random_pick(random, awkward);
    return (uint32_t)random_below(random, random_one_in(random, 2) ? 0x80 : 0x120000);
}

static Bytes any_bytes(Pool *pool, Random *random) {
    Buffer bytes = {0};
    for (uint64_t count = random_below(random, 8); count--;)
        text_add_rune(&bytes, any_rune(random));
    if (random_one_in(random, 4)) buffer_byte(&bytes, (uint8_t)random_next(random));
    Bytes kept = pool_bytes(pool, buffer_bytes(&bytes));
    buffer_free(&bytes);
    return kept;
}

TEST(durations_are_spelt_as_go_spells_them) {
    static const struct {
        const char *text;
        int64_t value;
    } known[] = {{"1m2.05s", 62050 * MILLISECOND},
                 {".5us", 500},
                 {"+1.h", HOUR},
                 {"0", 0},
                 {"1.9ns", 1},
                 {"2562047h47m16.854775807s", INT64_MAX}};
    static const char *const refused[] = {
        "", "1", "s", ".s", "-1s", "1 s", "1d", "1e3s", "2562047h47m16.854775808s"};
    int64_t value;
    for (size_t i = 0; i < COUNT(known); i++) {
        assert_true(proctor_parse_duration(known[i].text, &value));
        assert_int_equal(value, known[i].value);
    }
    for (size_t i = 0; i < COUNT(refused); i++)
        assert_false(proctor_parse_duration(refused[i], &value));
    for (Random random = {1}; random.draws < 20000;) {
        int64_t duration = any_amount(&random);
        assert_true(proctor_parse_duration(duration_label(duration).text, &value));
        assert_int_equal(value, duration);
    }
}

TEST(a_number_too_long_to_copy_is_refused) {
    char digits[4 * sizeof(Label)];
    memset(digits, '9', sizeof digits);
    for (size_t size = 1; size <= sizeof digits; size++)
        assert_int_equal(text_to_integer(bytes_at(digits, size), &(int64_t){0}), size <= 18);
}

TEST(a_label_never_splits_a_character) {
    for (int padding = 0; padding < (int)sizeof(Label); padding++)
        assert_true(text_is_utf8(bytes_of(label_printf("%*s世界", padding, "").text)));
    assert_string_equal(function_name_label(bytes_of("_ZN1a3世E")).text, "a::世");
    assert_string_equal(function_name_label(bytes_of("_ZN1a1世E")).text, "a::\uFFFD");
}

TEST(wasm_integers_round_trip) {
    for (Random random = {2}; random.draws < 20000;) {
        int64_t amount = any_amount(&random), number = random_one_in(&random, 2) ? amount : ~amount;
        Buffer code = {0};
        write_signed(&code, OP_I64_CONST, number);
        write_indexed(&code, OP_LOCAL_GET, (uint32_t)amount);
        fill_blank(&code, write_blank(&code), (uint32_t)amount);
        Reader reader = reader_of(buffer_bytes(&code));
        assert_int_equal(read_instruction(&reader).operand, number);
        assert_int_equal(read_instruction(&reader).operand, (uint32_t)amount);
        assert_int_equal(read_index(&reader), (uint32_t)amount);
        assert_false(reader.failed || reader_more(&reader));
        buffer_free(&code);
    }
}

// The engine would allow both, since it has several memories.
TEST(a_memory_instruction_needs_exactly_one_zero_byte) {
    static const uint8_t refused[][3] = {{OP_MEMORY_GROW, 1}, {OP_MEMORY_SIZE, 0x80, 0}};
    for (size_t i = 0; i < COUNT(refused); i++) {
        Reader reader = reader_of(bytes_at(refused[i], sizeof refused[i]));
        read_instruction(&reader);
        assert_true(reader.failed);
    }
}

static Input any_input(Pool *pool, Random *random) {
    if (random_one_in(random, 2)) return rune_input(any_rune(random));
    Input input = key_input((uint8_t)random_below(random, 12));
    if (random_one_in(random, 2)) return input;
    input.kind = (uint8_t)random_next(random);
    input.rune = any_rune(random);
    input.trailing = any_bytes(pool, random);
    return input;
}

TEST(inputs_round_trip) {
    Pool pool = {0};
    for (Random random = {3}; random.draws < 20000;) {
        Step written = input_step(0, any_input(&pool, &random));
        Buffer wire = {0};
        write_input(&wire, &written.input);
        Step read = input_step(0, read_input(buffer_bytes(&wire)));
        assert_true(steps_are_alike(&written, &read));
        buffer_free(&wire);
    }
    pool_free(&pool);
}

static Colour any_colour(Random *random) {
    return colour_of(random_one_in(random, 2) ? -1 : (int64_t)random_below(random, 1 << 24));
}

static Cell any_cell(Random *random) {
    Cell cell = {.continuation = random_one_in(random, 6)};
    for (size_t i = 0; i < COUNT(cell.runes); i++)
        if (random_one_in(random, 1 + 3 * i)) cell.runes[i] = any_rune(random);
    if (random_one_in(random, 2)) return cell;
    cell.foreground = any_colour(random);
    cell.background = any_colour(random);
    cell.style = (uint8_t)random_next(random);
    return cell;
}

// Makes the same changes to `cells` as the delta describes.
static Buffer any_delta(Random *random, Cell cells[static CELLS]) {
    Buffer runs = {0}, delta = {0};
    uint64_t count = 0;
    for (uint64_t at = 0; (at += random_below(random, 400)) < CELLS; count++) {
        uint64_t length = 1 + random_below(random, MIN(CELLS - at, 100));
        buffer_int(&runs, at, 2), buffer_int(&runs, length, 2);
        for (; length--; at++) {
            cells[at] = any_cell(random);
            buffer_add(&runs, bytes_at(&cells[at], sizeof(Cell)));
        }
    }
    buffer_int(&delta, 0, 5), buffer_int(&delta, count, 2);
    buffer_byte(&delta, ROWS), buffer_byte(&delta, COLUMNS);
    buffer_add(&delta, buffer_bytes(&runs));
    buffer_free(&runs);
    return delta;
}

TEST(a_delta_changes_its_cells_and_no_part_of_one_parses) {
    static Cell cells[CELLS];
    Random random = {4};
    Frame *frame = NULL;
    assert_true(frame_own(&frame));
    for (int turn = 0; turn < 200; turn++) {
        Buffer wire = any_delta(&random, cells);
        Delta delta;
        assert_non_null(delta_parse(bytes_at(wire.data, random_below(&random, wire.size)), &delta));
        assert_null(delta_parse(buffer_bytes(&wire), &delta));
        uint64_t before = frame_hash(frame);
        frame_apply(frame, delta);
        assert_memory_equal(frame->cells, cells, sizeof cells);
        assert_int_not_equal(frame_hash(frame), before);
        buffer_free(&wire);
    }
    frame_assign(&frame, NULL);
}

TEST(a_golden_looks_like_its_shot) {
    Random random = {5};
    for (int turn = 0; turn < 100; turn++) {
        Shot shot = {0}, read = {0};
        Frame *frame = NULL;
        for (int seat = 0; seat < 3; seat++) {
            if (!frame || random_one_in(&random, 2)) {
                assert_true(frame_own(&frame));
                Buffer unused = any_delta(&random, frame->cells);
                buffer_free(&unused);
            }
            assert_true(vector_push(&shot.screens, (Screen){2 * seat}));
            frame_assign(&shot.screens.items[seat].frame, frame);
        }
        frame_assign(&frame, NULL);
        Buffer text = {0};
        Error error;
        golden_write(&text, &shot);
        if (!golden_read(&read, "a", buffer_bytes(&text), &error)) fail_msg("%s", error.message);
        assert_int_equal(read.screens.count, shot.screens.count);
        for (size_t i = 0; i < read.screens.count; i++) {
            const Screen *was = &shot.screens.items[i], *is = &read.screens.items[i];
            assert_int_equal(is->seat, was->seat);
            for (int at = 0; at < CELLS; at++)
                if (!cells_look_alike(&was->frame->cells[at], &is->frame->cells[at]))
                    fail_msg("cell %d was %s and is %s", at,
                             cell_label(&was->frame->cells[at]).text,
                             cell_label(&is->frame->cells[at]).text);
        }
        buffer_free(&text);
        shot_free(&shot), shot_free(&read);
    }
}

enum { SEATS = 3 };

static Step any_step(Pool *pool, Random *random) {
    static const StepKind timed[] = {STEP_JUMP, STEP_PAUSE, STEP_STORE},
                          bare[] = {STEP_WAKE, STEP_CLOSE, STEP_HIBERNATE},
                          seated[] = {STEP_JOIN, STEP_LEAVE};
    int seat = (int)random_below(random, SEATS);
    StepKind kind = random_pick(random, timed);
    switch (random_below(random, 5)) {
    case 0: return step_of(kind, any_amount(random));
    case 1: return step_of(random_pick(random, bare), 0);
    case 2: return seat_step(random_pick(random, seated), seat);
    default: return input_step(seat, any_input(pool, random));
    }
}

static void add_any_pair(Table *table, Pool *pool, Random *random) {
    Bytes key = any_bytes(pool, random);
    assert_true(table_set(table, key, any_bytes(pool, random)));
}

static Script *any_script(Random *random) {
    Script *script = script_new();
    RoomSetup *room = &script->room;
    room->first_seats = room->seats_used = SEATS;
    room->seed = (int64_t)random_next(random);
    room->clock = (int64_t)random_below(random, 4000000000 * SECOND);
    room->limits.deadline = any_amount(random) % HOUR;
    room->mode = (int64_t)random_below(random, MODE_SOLO + 1);
    for (int i = 0; i < 3; i++) add_any_pair(&room->config, &script->pool, random);
    add_any_pair(&script_player(script, 1)->store, &script->pool, random);
    for (int i = 0; i < 12; i++)
        assert_true(vector_push(&script->steps, any_step(&script->pool, random)));
    return script;
}

static void assert_tables_equal(const Table *a, const Table *b) {
    assert_int_equal(a->pairs.count, b->pairs.count);
    EACH(pair, &a->pairs) {
        const Bytes *other = table_get(b, pair->key);
        assert_true(other && bytes_equal(pair->value, *other));
    }
}

static void assert_scripts_equal(const Script *written, const Script *read) {
    assert_int_equal(read->room.seed, written->room.seed);
    assert_int_equal(read->room.clock, written->room.clock);
    assert_int_equal(read->room.mode, written->room.mode);
    assert_int_equal(read->room.limits.deadline, written->room.limits.deadline);
    assert_tables_equal(&read->room.config, &written->room.config);
    assert_tables_equal(&read->room.players.items[1].store, &written->room.players.items[1].store);
    assert_int_equal(read->steps.count, written->steps.count);
    for (size_t i = 0; i < read->steps.count; i++) {
        Step step = read->steps.items[i];
        if (step.kind == STEP_INPUT) step.seat = or_default(step.seat, 0);
        assert_true(steps_are_alike(&step, &written->steps.items[i]));
    }
}

TEST(a_written_scenario_reads_back_the_same) {
    Random random = {6};
    for (int turn = 0; turn < 1000; turn++) {
        Script *written = any_script(&random);
        Buffer text = {0};
        Error error;
        buffer_put(&text, "pin: true\n");
        script_write(&text, written, "game.wasm", NULL);
        Script *read = script_parse("a.yaml", buffer_bytes(&text), AS_SCENARIO, &error);
        if (read)
            assert_scripts_equal(written, read);
        else
            fail_msg("%s\n%s", error.message, buffer_text(&text));
        buffer_free(&text);
        proctor_script_free(written), proctor_script_free(read);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_are_spelt_as_go_spells_them),
        cmocka_unit_test(a_number_too_long_to_copy_is_refused),
        cmocka_unit_test(a_label_never_splits_a_character),
        cmocka_unit_test(wasm_integers_round_trip),
        cmocka_unit_test(a_memory_instruction_needs_exactly_one_zero_byte),
        cmocka_unit_test(inputs_round_trip),
        cmocka_unit_test(a_delta_changes_its_cells_and_no_part_of_one_parses),
        cmocka_unit_test(a_golden_looks_like_its_shot),
        cmocka_unit_test(a_written_scenario_reads_back_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
