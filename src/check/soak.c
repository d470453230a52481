// The two soaks. Each goes on while memory or work is climbing, until it levels off or breaches.
#include "check/plan.h"

#include "arcade/context.h"
#include "check/trend.h"
#include "explore/players.h"

#include <stdlib.h>

enum {
    WINDOW_BEATS = 200,
    LEAST_WINDOWS = 6,
    PATTERN_INPUTS = 50,
    MOST_RESTARTS = 6,
    USAGE_GRAIN = 64
};

// Go's collector does not run until its heap reaches 4 MiB, so growth up to there says nothing.
#define GO_WARM_UP (5 * (int64_t)MIB)
#define CLIMBING_WORK_LIMIT (10 * MINUTE)

typedef VECTOR(Sample) Samples;

static int64_t bytes_in_use(const Room *room) {
    static const uint8_t zeros[USAGE_GRAIN];
    Span memory = instance_memory(room->sandbox.instance, MEMORY_GUEST);
    int64_t used = 0;
    for (size_t at = 0; at < memory.size; at += USAGE_GRAIN)
        used += memcmp(memory.data + at, zeros, USAGE_GRAIN) ? USAGE_GRAIN : 0;
    return used;
}

static int64_t window_length(const Plan *plan) {
    return WINDOW_BEATS * plan->check->game->meta.heartbeat;
}

static size_t soak_windows(const Plan *plan) {
    const int64_t *asked = plan->check->options->soak;
    return (size_t)(saturating_add(asked ? *asked : HOUR, window_length(plan) - 1) /
                    window_length(plan));
}

static void warn_of_growth(Plan *plan, const Samples *samples) {
    int64_t window = window_length(plan);
    const Sample *first = samples->items, *last = first + samples->count - 1;
    int64_t windows = samples_until_cap(first, samples->count, ARCADE_MEMORY);
    if (windows < 0 || (module_outline(plan->check->game->module)->built_by_go &&
                        last->size - first->size <= GO_WARM_UP))
        return;
    int64_t soaked = (int64_t)samples->count * window;
    Finding finding = {0};
    finding_set(
        &finding, VERDICT_MEMORY, PROCTOR_WARN,
        "memory grew from %s to %s in %s and has not levelled off; at that rate it reaches the cap "
        "after about %s",
        size_label((uint64_t)first->size).text, size_label((uint64_t)last->size).text,
        duration_rounded(soaked).text,
        duration_rounded(saturating_add(soaked, saturating_multiply(windows, window))).text);
    finding.limit = size_label(ARCADE_MEMORY);
    finding.measured = size_label((uint64_t)last->size);
    finding.seat = NO_SEAT;
    runner_place(plan->runner, &finding);
    finding_keep_worse(&plan->runner->findings[VERDICT_MEMORY], &finding);
}

// Samples the room in hand after each window. Says whether it is still climbing at the end.
static bool watch(Plan *plan, Step window_step, size_t most, bool heed_memory, Samples *samples) {
    int64_t usual_limit = plan->runner->options.work_limit;
    bool climbing = true;
    while (samples->count < most && (climbing || samples->count < LEAST_WINDOWS)) {
        plan_step(plan, window_step);
        if (!plan_is_live(plan)) break;
        Runner *runner = plan->runner;
        Sample sample = {(int64_t)runner->total.memory, bytes_in_use(runner_room(runner)),
                         runner->recent.work / (int64_t)MAX(runner->recent.callbacks, 1)};
        if (!vector_push(samples, sample)) return plan->report->pool.failed = true;
        size_t remaining = soak_windows(plan) - samples->count;
        climbing = (heed_memory && memory_is_climbing(samples->items, samples->count, remaining)) ||
                   work_is_climbing(samples->items, samples->count, remaining, ARCADE_DEADLINE);
        // A steep climb must not be cut short before there are enough samples to call it a trend.
        bool steep =
            samples->count > 1 && sample.work > samples->items[samples->count - 2].work * 9 / 8;
        runner->options.work_limit = steep || (samples->count >= LEAST_WINDOWS && climbing)
                                         ? CLIMBING_WORK_LIMIT
                                         : MAX(usual_limit, runner->total.work);
        plan_report_progress(plan);
    }
    plan->runner->options.work_limit = saturating_add(plan->runner->total.work, usual_limit);
    return climbing;
}

// Go's garbage looks just like a leak for the many minutes before its collector first runs. So the
// room is first tried with a collector that runs all the time, which shows what the game really
// keeps.
static bool go_heap_is_flat(Plan *plan, int seats, Step window_step) {
    static const char *const eager[] = {"GOMEMLIMIT=1", NULL};
    Plan trial = *plan;
    trial.runner = NULL;
    trial.script = script_like(plan->script);
    if (!trial.script) return false;
    trial.script->room.environment = eager;
    trial.script->room.limits.deadline = 10 * SECOND;
    trial.options.listener = (Listener){0};
    Samples samples = {0};
    bool flat = plan_start(&trial, seats) &&
                !watch(&trial, window_step, MIN(soak_windows(plan), 3 * (size_t)LEAST_WINDOWS),
                       true, &samples) &&
                trial.runner->total.peak_memory < ARCADE_MEMORY / 3;
    free(samples.items);
    runner_free(trial.runner);
    proctor_script_free(trial.script);
    return flat;
}

static void soak(Plan *plan, int seats, Step window_step) {
    bool known_flat = module_outline(plan->check->game->module)->built_by_go &&
                      go_heap_is_flat(plan, seats, window_step);
    if (!plan_start(plan, seats)) return;
    Samples samples = {0};
    watch(plan, window_step, soak_windows(plan), !known_flat, &samples);
    if (samples.count && !runner_is_over(plan->runner)) warn_of_growth(plan, &samples);
    free(samples.items);
    // State that only an old room has must survive a restore too.
    plan_step(plan, step_of(STEP_HIBERNATE, 0));
    plan_play(plan, 20);
}

void plan_idle_soak(Plan *plan) {
    if (plan_prepare(plan, MODE_PRIVATE))
        soak(plan, plan_usual_seats(plan, 1), step_of(STEP_ADVANCE, window_length(plan)));
}

// What has ended a room is left out of the next, so that one lasts long enough to soak.
typedef struct {
    Input inputs[MOST_RESTARTS], last;
    size_t count;
    bool leaving, last_was_leave;
} Enders;

static void note_call(void *context, const Event *event) {
    Enders *enders = context;
    if (event->kind != EVENT_CALL || event->name == export_names[EXPORT_CLOSE]) return;
    if (event->name == export_names[EXPORT_INPUT]) enders->last = read_input(event->value);
    if (event->name != export_names[EXPORT_WAKE])
        enders->last_was_leave = event->name != export_names[EXPORT_INPUT];
}

static Input harmless_input(Plan *plan, const Enders *enders) {
    for (;;) {
        Input input = likely_input(&plan->random, &plan->check->game->meta);
        size_t i = 0;
        while (i < enders->count &&
               (enders->inputs[i].rune != input.rune || enders->inputs[i].key != input.key))
            i++;
        if (i == enders->count) return input;
    }
}

static Step make_pattern(Plan *plan, const Enders *enders, int seats) {
    Step *steps = pool_new(&plan->pool, Step, 2 * PATTERN_INPUTS + 2);
    size_t count = 0;
    for (int i = 0; steps && i < PATTERN_INPUTS; i++) {
        bool churn = i == PATTERN_INPUTS - 1 && !enders->leaving && seats > 1;
        steps[count++] = input_step(i % seats, harmless_input(plan, enders));
        if (churn) steps[count++] = seat_step(STEP_LEAVE, seats - 1);
        steps[count++] =
            step_of(STEP_ADVANCE, WINDOW_BEATS / PATTERN_INPUTS * plan->script->heartbeat);
        if (churn) steps[count++] = seat_step(STEP_JOIN, seats - 1);
    }
    return (Step){STEP_REPEAT, .seat = UNSET, .amount = 1, .list = {steps, count, true}};
}

void plan_input_soak(Plan *plan) {
    Enders enders = {0};
    int seats = plan_usual_seats(plan, 2);
    for (int turn = 0; turn < MOST_RESTARTS && plan_prepare(plan, MODE_PRIVATE); turn++) {
        plan->options.listener = (Listener){note_call, &enders};
        soak(plan, seats, make_pattern(plan, &enders, seats));
        if (!plan->runner || plan_is_live(plan) ||
            runner_now(plan->runner) - plan->runner->began > LEAST_WINDOWS * window_length(plan))
            break;
        if (enders.last_was_leave)
            enders.leaving = true;
        else
            enders.inputs[enders.count++] = enders.last;
    }
    plan_finish(plan);
}
