// Breaks a script's steps into the primitive ones that the lanes carry out.
#include "scenario/expectation.h"
#include "scenario/runner.h"

#include <stdlib.h>

static void interpret(Runner *runner, const Step *step);

static int seat_of(const Runner *runner, int64_t seat) {
    return (int)or_default(seat, runner->seat);
}

static void move_to(Runner *runner, StepKind kind, int64_t instant) {
    runner_act(runner, &(Step){kind, .amount = instant});
}

// After a fault nothing more can happen, and the clock stays where the fault left it.
static bool can_go_on(const Runner *runner) {
    return !runner->stopped && !(runner->subject.game && runner_room(runner)->state.dead);
}

static bool is_idle(const Runner *runner) {
    const Room *room = runner_room(runner);
    return !runner->subject.game || room_is_over(room) ||
           (!room->state.members.count && room->lifecycle != LIFECYCLE_RESIDENT);
}

// Beats keep their schedule; one that a slow callback has run into is skipped, as a ticker's is.
static void beat(Runner *runner, int64_t end) {
    int64_t heartbeat = runner->script->heartbeat, now = runner_now(runner);
    int64_t next = saturating_add(now, heartbeat - (now - runner->step_began) % heartbeat);
    if (next > end || is_idle(runner))
        move_to(runner, STEP_PAUSE, end);
    else
        move_to(runner, STEP_WAKE, next);
}

static void advance(Runner *runner, int64_t duration) {
    int64_t end = saturating_add(runner->step_began, duration);
    while (runner_now(runner) < end && can_go_on(runner)) beat(runner, end);
}

static void type(Runner *runner, const Step *step) {
    for (Bytes text = step->text; text.size && can_go_on(runner);) {
        uint32_t rune = text_next_rune(&text);
        // The kit sends a NUL as key 0.
        Step input =
            input_step(seat_of(runner, step->seat), rune ? rune_input(rune) : key_input(0));
        runner_act(runner, &input);
    }
}

static void repeat(Runner *runner, const Step *step) {
    int64_t began = runner_now(runner);
    Tally whole = {0};
    for (int64_t turn = 0; turn < step->amount && !runner->stopped; turn++) {
        EACH_IN(Step, inner, step->list) {
            interpret(runner, inner);
            if (step_acts(inner)) tally_add(&whole, &runner->recent);
        }
        if (runner_is_over(runner) && !runner->script->asserts) break;
    }
    runner->recent = whole;
    runner->step_began = began;
}

static bool capture(Runner *runner, Shot *shot, int seat) {
    Frame *frame = room_screen(runner_room(runner), seat);
    if (!frame)
        return runner_fail(runner, FAILURE_EXPECT, seat, "shot \"%s\": seat %d has no frame yet",
                           shot->name, seat),
               false;
    if (!vector_push(&shot->screens, (Screen){seat, NULL})) return runner_run_out_of_memory(runner);
    frame_assign(&shot->screens.items[shot->screens.count - 1].frame, frame);
    return true;
}

static void shoot(Runner *runner, const Step *step) {
    const Room *room = runner_room(runner);
    if (!vector_push(&runner->shots,
                     (Shot){(const char *)step->text.data, runner->step, runner->line, {0}})) {
        runner_run_out_of_memory(runner);
        return;
    }
    Shot *shot = &runner->shots.items[runner->shots.count - 1];
    EACH_IN(int64_t, seat, step->list) {
        if (!capture(runner, shot, (int)*seat)) return;
    }
    for (int seat = 0; !step->list.given && (size_t)seat < room->seats.count; seat++)
        if (room_has(room, seat) && !capture(runner, shot, seat)) return;
    shot->complete = shot->screens.count;
    if (!shot->complete)
        runner_fail(runner, FAILURE_EXPECT, NO_SEAT, "shot \"%s\": nobody is in the room",
                    shot->name);
}

static VerdictSet failures_of_last_step(const Runner *runner) {
    VerdictSet failed = 0;
    for (Verdict verdict = 0; runner->breached >> verdict; verdict++)
        if (runner->breaches[verdict].status == PROCTOR_FAIL) failed |= ONLY(verdict);
    return failed & ~runner->claimed;
}

// A breach that nothing names says more than the expectation that it spoilt.
static void expect(Runner *runner, const Expectation *expectation, const char *heading) {
    Buffer why = {0};
    if (!expectation_holds(runner, expectation, &why) && !runner->options.heedless) {
        bool spoilt = failures_of_last_step(runner) & runner->options.stop_at;
        if (spoilt)
            runner_settle(runner);
        else
            runner_fail(runner, FAILURE_EXPECT, seat_of(runner, expectation->seat), "%s%s", heading,
                        buffer_text(&why))
                ->detail.failed |= why.failed;
    }
    buffer_free(&why);
}

static void wait_until(Runner *runner, const Expectation *expectation) {
    int64_t within = or_default(expectation->within, MINUTE),
            end = saturating_add(runner->step_began, within);
    while (runner_now(runner) < end && can_go_on(runner) &&
           !(failures_of_last_step(runner) & runner->options.stop_at)) {
        if (expectation_holds(runner, expectation, NULL)) return;
        beat(runner, end);
    }
    expect(runner, expectation,
           label_printf("still not so after %s:\n",
                        duration_label(runner_now(runner) - runner->step_began).text)
               .text);
}

static void act(Runner *runner, const Step *step) {
    Step primitive = *step;
    primitive.seat = seat_of(runner, step->seat);
    switch (step->kind) {
    case STEP_TEXT: type(runner, step); break;
    case STEP_ADVANCE: advance(runner, step->amount); break;
    case STEP_WAKE: move_to(runner, STEP_WAKE, runner->step_began); break;
    case STEP_JUMP:
        move_to(runner, STEP_WAKE, saturating_add(runner->step_began, step->amount));
        break;
    case STEP_PAUSE:
        move_to(runner, STEP_PAUSE, saturating_add(runner->step_began, step->amount));
        break;
    case STEP_REPEAT: repeat(runner, step); break;
    case STEP_UNTIL: wait_until(runner, step->expectation); break;
    default: runner_act(runner, &primitive);
    }
}

static void interpret(Runner *runner, const Step *step) {
    if (step_acts(step)) runner_settle(runner);
    if (runner->stopped) return;
    runner->line = step->line;
    if (step->kind == STEP_SEAT) runner->seat = (int)step->seat;
    if (step->kind == STEP_EXPECT) expect(runner, step->expectation, "");
    if (step->kind == STEP_SHOT && failures_of_last_step(runner) & runner->options.stop_at &&
        runner_room(runner)->state.dead)
        runner_settle(runner);
    if (step->kind == STEP_SHOT && !runner->stopped && !runner->options.heedless)
        shoot(runner, step);
    if (!step_acts(step)) return;
    runner->recent = (Tally){0};
    runner->step_began = runner_now(runner);
    ledger_begin_step(&runner->ledger);
    act(runner, step);
}

void runner_step(Runner *runner, const Step *step) {
    if (runner->stopped) return;
    runner->step++;
    interpret(runner, step);
}
