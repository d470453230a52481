#include "scenario/runner.h"

#include "arcade/hibernate.h"

#include <stdlib.h>

// Optimising pays for itself after a few thousand callbacks, and is cached for the next run.
enum { LONG_JOB = 1000 };

Tier tier_for(int64_t callbacks) { return callbacks >= LONG_JOB ? TIER_OPTIMISED : TIER_BASELINE; }

Tier script_tier(const Script *script) {
    return tier_for(steps_length(script->steps.items, script->steps.count, script->heartbeat));
}

bool runner_has_controls(const Runner *runner) {
    return runner->lanes[ROLE_REPLAY] || runner->lanes[ROLE_UNINTERRUPTED] ||
           runner->lanes[ROLE_OLD_TOKENS];
}

static void hear(void *context, const Event *event) {
    Lane *lane = context;
    Runner *runner = lane->runner;
    judge_read(&lane->judge, event);
    if (runner_has_controls(runner)) effects_read(&lane->effects, event);
    if (lane != runner->lanes[ROLE_GUEST]) return;
    if (runner->script->asserts) ledger_read(&runner->ledger, event);
    emit(&runner->options.listener, *event);
}

static Lane *add_lane(Runner *runner, Role role) {
    Lane *lane = runner->lanes[role] = calloc(1, sizeof *lane);
    if (!lane) return fail_memory(&runner->error), NULL;
    lane->runner = runner;
    // Only this control can take the guest's place, so only it needs judging.
    if (role == ROLE_GUEST || role == ROLE_UNINTERRUPTED)
        lane->judge.enabled = runner->options.verdicts;
    return lane;
}

static bool open_lane(Runner *runner, Role role) {
    Lane *lane = add_lane(runner, role);
    const Game *game = runner->subject.game;
    Listener listener = {hear, lane};
    Tier tier = runner->options.tier;
    if (!lane) return false;
    if (!game)
        return plugin_run_open(&lane->plugin, runner->subject.plugin, runner->script, tier,
                               listener, &runner->error);
    lane->room.state.dead = !game_is_playable(game);
    return lane->room.state.dead || room_open(&lane->room, game, &runner->script->room,
                                              (RoomVariant){0}, tier, listener, &runner->error);
}

bool runner_run_out_of_memory(Runner *runner) {
    runner->broken = runner->stopped = true;
    return fail_memory(&runner->error);
}

void runner_drop_lane(Runner *runner, Role role) {
    Lane *lane = runner->lanes[role];
    if (!lane) return;
    // A control that ran out of memory differs from the guest through no fault of the guest's.
    if (lane_sandbox(lane)->out_of_memory) runner_run_out_of_memory(runner);
    room_free(&lane->room);
    plugin_run_close(&lane->plugin);
    judge_clear(&lane->judge);
    free(lane);
    runner->lanes[role] = NULL;
}

Runner *runner_new(Subject subject, const Script *script, RunOptions options, Error *error) {
    Runner *runner = calloc(1, sizeof *runner);
    if (!runner) return fail_memory(error), NULL;
    runner->subject = subject;
    runner->script = script;
    runner->options = options;
    runner->step = runner->worst_step = -1;
    if (open_lane(runner, ROLE_GUEST) &&
        (!(options.verdicts & ONLY(VERDICT_REPLAY)) || open_lane(runner, ROLE_REPLAY))) {
        runner->began = runner->step_began = runner_now(runner);
        return runner;
    }
    error_write(error, "%s%s%s", script->path ? script->path : "", script->path ? ": " : "",
                runner->error.message);
    runner_free(runner);
    return NULL;
}

void runner_free(Runner *runner) {
    if (!runner) return;
    for (Role role = 0; role < ROLES; role++) runner_drop_lane(runner, role);
    for (Verdict kind = 0; kind < FINDING_KINDS; kind++) finding_clear(&runner->findings[kind]);
    for (Verdict verdict = 0; verdict < VERDICTS; verdict++)
        finding_clear(&runner->breaches[verdict]);
    shots_free(&runner->shots);
    ledger_free(&runner->ledger);
    free(runner);
}

void shot_free(Shot *shot) {
    EACH(screen, &shot->screens) frame_assign(&screen->frame, NULL);
    free(shot->screens.items);
}

void shots_free(Shots *shots) {
    EACH(shot, shots) shot_free(shot);
    free(shots->items);
}

bool shot_is_uniform(const Shot *shot) {
    EACH(screen, &shot->screens) {
        if (frame_first_difference(screen->frame, shot->screens.items[0].frame) < CELLS)
            return false;
    }
    return true;
}

bool runner_is_over(const Runner *runner) {
    return runner->subject.game ? room_is_over(runner_room(runner))
                                : runner->lanes[ROLE_GUEST]->plugin.closed;
}

void runner_place(Runner *runner, Finding *finding) {
    const Room *room = runner_room(runner);
    finding->step = runner->step;
    finding->line = runner->line;
    finding->offset = runner_now(runner) - runner->step_began;
    if (finding->seat < 0)
        finding->seat = room_has(room, runner->seat) || !room->state.members.count
                            ? runner->seat
                            : room->state.members.seats[0];
    if (!finding->screens[0]) frame_assign(&finding->screens[0], room_screen(room, finding->seat));
}

Finding *runner_fail(Runner *runner, Verdict kind, int seat, const char *format, ...) {
    Finding *finding = &runner->findings[kind];
    va_list arguments;
    va_start(arguments, format);
    finding_vset(finding, kind, PROCTOR_FAIL, format, arguments);
    va_end(arguments);
    finding->seat = seat;
    runner_place(runner, finding);
    runner->stopped = true;
    return finding;
}

static void collect(Runner *runner) {
    Judge *judge = &runner->lanes[ROLE_GUEST]->judge;
    for (Verdict verdict = 0; judge->breached >> verdict; verdict++) {
        if (!(judge->breached & ONLY(verdict))) continue;
        Finding *finding = &judge->findings[verdict];
        if (runner->script->strict) finding->status = PROCTOR_FAIL;
        runner_place(runner, finding);
        finding_keep_worse(&runner->breaches[verdict], finding);
    }
    runner->breached |= judge->breached;
    if (judge->tally.worst_work > runner->total.worst_work) runner->worst_step = runner->step;
    tally_add(&runner->recent, &judge->tally);
    tally_add(&runner->total, &judge->tally);
    if (runner->options.work_limit && runner->total.work > runner->options.work_limit)
        runner->stopped = true;
    for (Role role = 0; role < ROLES; role++) {
        Lane *lane = runner->lanes[role];
        if (!lane) continue;
        if (lane_sandbox(lane)->out_of_memory) runner_run_out_of_memory(runner);
        judge_clear(&lane->judge);
        lane->judge.tally = (Tally){0};
        effects_reset(&lane->effects);
    }
    runner->stopped |= runner->broken;
}

// A control starts as a copy of the guest, at the first step where the two are to differ.
static void add_control(Runner *runner, Role role, Verdict verdict, RoomVariant variant) {
    Room *room = runner_room(runner);
    if (runner->lanes[role] || !(runner->options.verdicts & ONLY(verdict)) ||
        runner->findings[verdict].status || room_is_over(room) ||
        (role == ROLE_UNINTERRUPTED && room->variant.never_restored))
        return;
    Lane *lane = add_lane(runner, role);
    runner->broken |=
        !lane || !room_clone(&lane->room, room, variant, (Listener){hear, lane}, &runner->error);
    if (runner->broken)
        runner_drop_lane(runner, role);
    else
        lane->judge.memory = runner->lanes[ROLE_GUEST]->judge.memory;
}

static void add_controls(Runner *runner, const Step *step) {
    const Room *room = runner_room(runner);
    if (step->kind == STEP_HIBERNATE)
        add_control(runner, ROLE_UNINTERRUPTED, VERDICT_HIBERNATION,
                    (RoomVariant){.never_restored = true});
    if (step->kind == STEP_JOIN && (size_t)step->seat < room->seats.count &&
        room->seats.items[step->seat].joins)
        add_control(runner, ROLE_OLD_TOKENS, VERDICT_RECONNECT,
                    (RoomVariant){room->variant.never_restored, .old_tokens = true});
}

// Returns why the arcade would not allow the step, or null.
static const char *act_in_room(Runner *runner, Room *room, const Step *step) {
    switch (step->kind) {
    case STEP_INPUT: return room_input(room, (int)step->seat, &step->input);
    case STEP_JOIN: return room_join(room, (int)step->seat);
    case STEP_LEAVE: return room_leave(room, (int)step->seat);
    case STEP_WAKE: room_move_clock(room, step->amount), room_wake(room); break;
    case STEP_PAUSE: room_move_clock(room, step->amount); break;
    case STEP_CLOSE: room_close(room); break;
    case STEP_HIBERNATE: runner->broken |= !room_hibernate(room, &runner->error); break;
    case STEP_STORE: room->state.store_delay = step->amount; break;
    case STEP_CONFIG:
        room->sandbox.out_of_memory |= !table_add_pairs(&room->config, step->list);
        break;
    default: break;
    }
    return NULL;
}

void runner_act(Runner *runner, const Step *step) {
    const char *refusal = NULL;
    if (runner->subject.game) add_controls(runner, step);
    for (Role role = 0; role < ROLES && !runner->broken; role++) {
        Lane *lane = runner->lanes[role];
        if (lane && runner->subject.game)
            refusal = act_in_room(runner, &lane->room, step);
        else if (lane)
            runner->broken |= !plugin_run_act(&lane->plugin, step, &runner->error);
    }
    if (runner_has_controls(runner) && !runner->broken) compare_lanes(runner);
    collect(runner);
    if (refusal && !runner->options.lenient)
        runner_fail(runner, FAILURE_EXPECT, (int)step->seat, "seat %d %s", (int)step->seat,
                    refusal);
}

void runner_start(Runner *runner) {
    const Game *game = runner->subject.game;
    if (!game) return;
    judge_game(&runner->lanes[ROLE_GUEST]->judge, game);
    if (!game_is_playable(game)) {
        collect(runner);
        runner_settle(runner);
        runner->stopped = true;
        return;
    }
    for (Role role = 0; role < ROLES; role++)
        if (runner->lanes[role]) room_start(&runner->lanes[role]->room);
    compare_lanes(runner);
    collect(runner);
    for (int seat = 0; seat < runner->script->room.first_seats && !runner->stopped; seat++)
        runner_act(runner, &(Step){STEP_JOIN, .seat = seat});
}

void runner_settle(Runner *runner) {
    for (Verdict verdict = 0; runner->breached >> verdict; verdict++) {
        Finding *breach = &runner->breaches[verdict];
        if (!(runner->breached & ONLY(verdict))) continue;
        if (runner->claimed & ONLY(verdict)) finding_clear(breach);
        if (breach->status == PROCTOR_FAIL && runner->options.stop_at & ONLY(verdict))
            runner->stopped = true;
        finding_keep_worse(&runner->findings[verdict], breach);
    }
    runner->breached = runner->claimed = 0;
}

void runner_run(Runner *runner) {
    runner_start(runner);
    EACH(step, &runner->script->steps) runner_step(runner, step);
    runner_settle(runner);
}
