#include "scenario/timeline.h"

#include "arcade/screen.h"

#include <stdlib.h>

enum { LONGEST_EVENTS = 1500, LONGEST_MERGED_EVENTS = 400 };

// About 2 MiB of JSON.
enum { MOST_RUNS = 80000 };

static void moment_free(Moment *moment) {
    for (size_t i = 0; i < TIMELINE_SEATS; i++) frame_assign(&moment->screens[i], NULL);
    buffer_free(&moment->events);
}

// Keeps what fits of the earlier events, but for the wakes, which `callbacks` already counts.
static void merge_events(const Moment *earlier, Moment *later) {
    Buffer merged = {.failed = earlier->events.failed || later->events.failed};
    for (Bytes rest = buffer_bytes(&earlier->events); rest.size;) {
        Bytes line = bytes_split(&rest, '\n');
        if (bytes_equal(line, bytes_of("wake"))) continue;
        if (merged.size + line.size + later->events.size < LONGEST_MERGED_EVENTS)
            buffer_add(&merged, line), buffer_byte(&merged, '\n');
        else
            later->omitted++;
    }
    buffer_add(&merged, buffer_bytes(&later->events));
    buffer_free(&later->events);
    later->events = merged;
    later->omitted += earlier->omitted;
}

// `later` comes to stand for both, with the worst work of either.
static void fold(Moment *earlier, Moment *later) {
    merge_events(earlier, later);
    later->callbacks += earlier->callbacks;
    later->work = MAX(later->work, earlier->work);
    moment_free(earlier);
}

static void thin(Timeline *timeline) {
    Moment *moments = timeline->spread.items;
    size_t count = timeline->spread.count;
    timeline->spread.count = 0;
    for (size_t i = 0; moments && i < count; i += 2) {
        if (i + 1 < count) fold(&moments[i], &moments[i + 1]);
        moments[timeline->spread.count++] = moments[MIN(i + 1, count - 1)];
    }
    timeline->stride = timeline->stride * 2 + 1;
}

// Moves the oldest moment of the tail to the spread.
static void age(Timeline *timeline) {
    Moment moment = timeline->tail.items[0],
           *last =
               timeline->spread.count ? &timeline->spread.items[timeline->spread.count - 1] : NULL;
    vector_remove(&timeline->tail, 0);
    if (last && last->callbacks <= timeline->stride) {
        fold(last, &moment);
        *last = moment;
        return;
    }
    if (timeline->spread.count == TIMELINE_SPREAD) thin(timeline);
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a vector with room has items
    if (!vector_push(&timeline->spread, moment)) timeline->failed = true, moment_free(&moment);
}

static void watch_seat(Timeline *timeline, int seat) {
    for (size_t i = 0; i < timeline->seat_count; i++)
        if (timeline->seats[i] == seat) return;
    if (seat >= 0 && timeline->seat_count < TIMELINE_SEATS)
        timeline->seats[timeline->seat_count++] = seat;
}

static void end_moment(Timeline *timeline, const Event *event) {
    const Runner *runner = timeline->runner;
    Moment moment = {event->number - runner->began,
                     runner->step,
                     event->outcome->work,
                     1,
                     event->outcome->memory,
                     runner->line,
                     .events = timeline->current.events,
                     .omitted = timeline->current.omitted};
    timeline->current = (Moment){0};
    for (size_t i = 0; i < timeline->seat_count; i++)
        frame_assign(&moment.screens[i], room_screen(runner_room(runner), timeline->seats[i]));
    if (timeline->tail.count == TIMELINE_TAIL) age(timeline);
    if (!vector_push(&timeline->tail, moment)) timeline->failed = true, moment_free(&moment);
}

void timeline_read(void *context, const Event *event) {
    Timeline *timeline = context;
    Buffer *events = &timeline->current.events;
    watch_seat(timeline, event->seat);
    bool routine = event->kind == EVENT_FRAME ||
                   (event->kind == EVENT_DROPPED && !event->problem) ||
                   (event->kind == EVENT_RETURN && outcome_is_clean(event->outcome));
    if (!routine && (events->size < LONGEST_EVENTS || event->kind == EVENT_RETURN)) {
        event_describe(events, event);
        buffer_byte(events, '\n');
    } else if (!routine) {
        timeline->current.omitted++;
    }
    if (event->kind == EVENT_RETURN) end_moment(timeline, event);
}

json_t *row_to_json(const Frame *frame, int row) {
    json_t *runs = json_array();
    Buffer text = {0};
    for (int column = 0, end; column < COLUMNS; column = end) {
        const Cell *cell = frame_cell(frame, row * COLUMNS + column);
        end = screen_run_end(frame, row, column, &text);
        runs = json_then(runs,
                         text.failed
                             ? NULL
                             : json_pack("[s%iIIi]", buffer_text(&text), text.size, end - column,
                                         (json_int_t)colour_number(cell->foreground),
                                         (json_int_t)colour_number(cell->background), cell->style));
    }
    buffer_free(&text);
    return runs;
}

typedef struct {
    json_t *rows;
    Table places; // of each row's hash
} RowBook;

static Bytes row_key(Frame *frame, int row) {
    if (!(frame->hashed_rows >> row & 1)) frame_hash(frame);
    return bytes_at(&frame->row_hashes[row], sizeof(uint64_t));
}

static json_t *screen_to_json(RowBook *book, Frame *frame) {
    if (!frame) return json_null();
    json_t *places = json_array();
    for (int row = 0; row < ROWS; row++) {
        Bytes key = row_key(frame, row);
        const Bytes *known = table_get(&book->places, key);
        size_t place = json_array_size(book->rows);
        if (known)
            bytes_copy(&place, *known);
        else
            book->rows =
                json_then(book->rows, table_set(&book->places, key, bytes_at(&place, sizeof place))
                                          ? row_to_json(frame, row)
                                          : NULL);
        places = json_then(places, json_integer((json_int_t)place));
    }
    return places;
}

static json_t *moment_to_json(const Timeline *timeline, RowBook *book, Moment *moment) {
    json_t *screens = json_array();
    for (size_t i = 0; i < timeline->seat_count; i++)
        screens = json_then(screens, screen_to_json(book, moment->screens[i]));
    return json_pack("{sf sI si sI sI sI sI so so}", "time", (double)moment->time / SECOND, "step",
                     (json_int_t)moment->step, "line", moment->line, "work",
                     (json_int_t)moment->work, "memory", (json_int_t)moment->memory, "callbacks",
                     (json_int_t)moment->callbacks, "omitted", (json_int_t)moment->omitted,
                     "events",
                     moment->events.failed ? NULL : json_text(buffer_bytes(&moment->events)),
                     "screens", screens);
}

// Counts the runs of cells in the rows that are not yet in `seen`.
static size_t count_new_runs(const Moment *moment, Table *seen, Buffer *scratch) {
    size_t runs = 0;
    for (size_t i = 0; i < TIMELINE_SEATS; i++) {
        Frame *frame = moment->screens[i];
        for (int row = 0; frame && row < ROWS; row++) {
            if (table_get(seen, row_key(frame, row))) continue;
            scratch->failed |= !table_set(seen, row_key(frame, row), (Bytes){0});
            for (int column = 0; column < COLUMNS; runs++)
                column = screen_run_end(frame, row, column, scratch);
        }
    }
    return runs;
}

static bool is_too_large(Timeline *timeline) {
    Table seen = {0};
    Buffer scratch = {0};
    size_t runs = 0;
    EACH(moment, &timeline->spread)
    if (runs <= MOST_RUNS) runs += count_new_runs(moment, &seen, &scratch);
    EACH(moment, &timeline->tail)
    if (runs <= MOST_RUNS) runs += count_new_runs(moment, &seen, &scratch);
    timeline->failed |= scratch.failed;
    table_free(&seen);
    buffer_free(&scratch);
    return runs > MOST_RUNS;
}

// A game that repaints every cell shares no rows between moments, so it keeps fewer moments. Two
// always fit.
static void shrink_to_fit(Timeline *timeline) {
    _Static_assert(2 * TIMELINE_SEATS * CELLS <= MOST_RUNS, "or this would never end");
    while (!timeline->failed && is_too_large(timeline)) {
        if (timeline->spread.count > timeline->tail.count)
            thin(timeline);
        else
            for (size_t left = timeline->tail.count / 2; left; left--) age(timeline);
    }
}

void timeline_finish(Timeline *timeline, Buffer *out) {
    shrink_to_fit(timeline);
    Lane *lane = timeline->runner->lanes[ROLE_GUEST];
    RowBook book = {json_array(), {{0}, 0}};
    json_t *moments = json_array(), *seats = json_array();
    EACH(moment, &timeline->spread)
    moments = json_then(moments, moment_to_json(timeline, &book, moment));
    EACH(moment, &timeline->tail)
    moments = json_then(moments, moment_to_json(timeline, &book, moment));
    for (size_t i = 0; i < timeline->seat_count; i++)
        seats = json_then(seats, json_integer(timeline->seats[i]));
    json_add(out,
             json_pack("{sI sI so so so}", "deadline", (json_int_t)lane_deadline(lane),
                       "memory_limit", (json_int_t)lane_sandbox(lane)->setup.memory_limit, "seats",
                       seats, "rows", book.rows, "moments", moments),
             JSON_COMPACT | JSON_REAL_PRECISION(12));
    out->failed |= timeline->failed;
    table_free(&book.places);
}

void timeline_free(Timeline *timeline) {
    EACH(moment, &timeline->spread) moment_free(moment);
    EACH(moment, &timeline->tail) moment_free(moment);
    moment_free(&timeline->current);
    free(timeline->spread.items);
    free(timeline->tail.items);
}

void timeline_record(Subject subject, const Script *script, RunOptions options, Buffer *out) {
    Timeline timeline = {0};
    options.listener = (Listener){timeline_read, &timeline};
    Runner *runner = runner_new(subject, script, options, NULL);
    out->failed |= !runner;
    if (!runner) return;
    timeline.runner = runner;
    runner_run(runner);
    timeline_finish(&timeline, out);
    timeline_free(&timeline);
    runner_free(runner);
}
