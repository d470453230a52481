// Expectations about a game: screens, cells, results and the store.
#include "arcade/screen.h"
#include "scenario/evaluate.h"

#include <inttypes.h>

static void note_memory(Evaluation *evaluation, Buffer *scratch) {
    runner_room(evaluation->runner)->sandbox.out_of_memory |= scratch->failed;
    evaluation->holds &= !scratch->failed;
    buffer_free(scratch);
}

static void evaluate_screen(Evaluation *evaluation, const Frame *frame) {
    int64_t row = evaluation->wanted->row;
    Buffer text = {0};
    if (row == UNSET)
        screen_add_text(&text, frame);
    else
        screen_add_text_row(&text, frame, (int)row);
    Label what = row == UNSET
                     ? label_printf("seat %d's screen", evaluation->seat)
                     : label_printf("row %" PRId64 " of seat %d's screen", row, evaluation->seat);
    evaluate_text(evaluation, buffer_bytes(&text), what.text);
    note_memory(evaluation, &text);
}

// The cell where the text first starts, or CELLS.
static int find_cell(Evaluation *evaluation, const Frame *frame, Bytes wanted, int64_t only_row) {
    Buffer text = {0};
    int found = CELLS;
    for (int row = 0; row < ROWS && found == CELLS; row++) {
        size_t starts[COLUMNS];
        text.size = 0;
        for (int column = 0; column < COLUMNS; column++) {
            starts[column] = text.size;
            if (!frame->cells[row * COLUMNS + column].continuation)
                cell_add_text(&text, &frame->cells[row * COLUMNS + column]);
        }
        for (int column = 0; column < COLUMNS && found == CELLS && or_default(only_row, row) == row;
             column++)
            if (!frame->cells[row * COLUMNS + column].continuation &&
                bytes_equal(
                    bytes_first(bytes_after(buffer_bytes(&text), starts[column]), wanted.size),
                    wanted))
                found = row * COLUMNS + column;
    }
    note_memory(evaluation, &text);
    return found;
}

static Label add_colour(Label wrong, const char *layer, int64_t wanted, Colour actual) {
    if (wanted == UNSET || wanted == colour_number(actual)) return wrong;
    return wanted == NO_COLOUR ? label_printf("%s no %s", wrong.text, layer)
                               : label_printf("%s %s #%06" PRIx64, wrong.text, layer, wanted);
}

static Label add_truth(Label wrong, const char *name, int64_t wanted, bool actual) {
    return wanted == UNSET || wanted == actual
               ? wrong
               : label_printf("%s %s%s", wrong.text, wanted ? "" : "not ", name);
}

static void evaluate_cell(Evaluation *evaluation, const Frame *frame,
                          const CellExpectation *wanted) {
    int index = wanted->at.data
                    ? find_cell(evaluation, frame, wanted->at,
                                wanted->row != UNSET ? wanted->row : evaluation->wanted->row)
                    : (int)(wanted->row * COLUMNS + wanted->column);
    if (index == CELLS) {
        if (mismatch(evaluation, "cell"))
            buffer_printf(evaluation->why, "one at %s, which is not there",
                          text_label(wanted->at).text);
        return;
    }
    const Cell *cell = &frame->cells[index];
    Buffer text = {0};
    if (!cell->continuation) cell_add_text(&text, cell);
    bool rune_holds =
        !wanted->rune.data || bytes_equal(wanted->rune, buffer_bytes(&text)) ||
        (!cell->continuation && bytes_are(wanted->rune, rune_label(cell->runes[0]).text));
    note_memory(evaluation, &text);
    Label wrong = rune_holds ? (Label){""} : label_printf(" %s", text_label(wanted->rune).text);
    wrong = add_colour(add_colour(wrong, "fg", wanted->foreground, cell->foreground), "bg",
                       wanted->background, cell->background);
    for (int bit = 0; style_names[bit]; bit++)
        wrong = add_truth(wrong, style_names[bit], wanted->styles[bit], cell->style >> bit & 1);
    wrong = add_truth(wrong, "wide", wanted->wide, (index + 1) % COLUMNS && cell[1].continuation);
    if (*wrong.text && mismatch(evaluation, "cell"))
        buffer_printf(evaluation->why, "%s at row %d, column %d, got %s", wrong.text + 1,
                      index / COLUMNS, index % COLUMNS, cell_label(cell).text);
}

static bool ranking_fits(const RankingExpectation *wanted, Ranking actual) {
    return or_default(wanted->seat, actual.seat) == actual.seat &&
           or_default(wanted->metric, actual.metric) == actual.metric &&
           or_default(wanted->rank, actual.rank) == actual.rank &&
           or_default(wanted->status, actual.status) == actual.status;
}

static void add_wanted_ranking(Buffer *out, const RankingExpectation *ranking) {
    const char *const keys[] = {"seat", "metric", "rank"}, *gap = "";
    const int64_t values[] = {ranking->seat, ranking->metric, ranking->rank};
    buffer_byte(out, '{');
    for (size_t i = 0; i < COUNT(keys); i++)
        if (values[i] != UNSET)
            buffer_printf(out, "%s%s: %" PRId64, gap, keys[i], values[i]), gap = ", ";
    if (ranking->status != UNSET)
        buffer_printf(out, "%sstatus: %s", gap, rank_status_names[ranking->status]);
    buffer_byte(out, '}');
}

static void evaluate_rankings(Evaluation *evaluation, const char *key, List wanted, Bytes actual,
                              const char *problem) {
    const RankingExpectation *rankings = wanted.items;
    bool holds = !problem && wanted.count == ranking_count(actual);
    for (size_t i = 0; holds && i < wanted.count; i++)
        holds = ranking_fits(&rankings[i], ranking_at(actual, i));
    Buffer *why = wanted.given && !holds ? mismatch(evaluation, key) : NULL;
    if (!why) return;
    buffer_byte(why, '[');
    for (size_t i = 0; i < wanted.count; i++)
        buffer_put(why, i ? ", " : ""), add_wanted_ranking(why, &rankings[i]);
    buffer_put(why, "], got ");
    if (problem)
        buffer_put(why, problem);
    else
        rankings_describe(why, actual);
}

static void evaluate_account(Evaluation *evaluation, Room *room) {
    const Seat *seat = room_seat(room, evaluation->seat);
    if (!seat) {
        evaluation->holds = false;
        return;
    }
    compare_number(evaluation, "credits", evaluation->wanted->credits, seat->balance);
    EACH_IN(Pair, pair, evaluation->wanted->stored) {
        const Bytes *value = table_get(&seat->store, pair->key);
        compare_bytes(evaluation, label_printf("kv %s", text_label(pair->key).text).text,
                      pair->value, value ? *value : (Bytes){0});
    }
}

void evaluate_room(Evaluation *evaluation) {
    const Expectation *wanted = evaluation->wanted;
    const Runner *runner = evaluation->runner;
    const Ledger *ledger = &runner->ledger;
    Room *room = runner_room(runner);
    const Frame *frame = room_screen(room, evaluation->seat);
    bool reads_text = wanted->text.count || wanted->not_text.count || wanted->matches.count;
    if (!frame && (reads_text || wanted->cells.count) && mismatch(evaluation, "screen"))
        buffer_printf(evaluation->why, "one to read, but seat %d has no frame", evaluation->seat);
    if (frame && reads_text) evaluate_screen(evaluation, frame);
    EACH_IN(CellExpectation, cell, wanted->cells) {
        if (frame) evaluate_cell(evaluation, frame, cell);
    }
    evaluate_account(evaluation, room);
    evaluate_rankings(evaluation, "posted", wanted->posted, buffer_bytes(&ledger->posted),
                      ledger->overflowed ? "more than can be kept" : NULL);
    evaluate_rankings(evaluation, "result", wanted->result, buffer_bytes(&ledger->result),
                      room->state.ended ? NULL : "a room that has not ended");
    if (or_default(wanted->ended, room->state.ended) != room->state.ended &&
        mismatch(evaluation, "ended"))
        buffer_put(evaluation->why, wanted->ended ? "true, got false" : "false, got true");
    int64_t context = room->state.input_context;
    if (or_default(wanted->input_context, context) != context &&
        mismatch(evaluation, "input_context"))
        buffer_printf(evaluation->why, "%s, got %s",
                      input_context_label(wanted->input_context).text,
                      input_context_label(context).text);
    uint64_t frames = wanted->seat == UNSET
                          ? runner->recent.frames
                          : ledger->frames[wanted->seat] + ledger->frames[MOST_SEATS];
    compare_number(evaluation, "frames", wanted->frames, (int64_t)frames);
}
