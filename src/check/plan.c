#include "check/plan.h"

#include "explore/players.h"

// A guest that is slow in every callback would otherwise hold a check for many minutes.
#define PLAN_WORK_LIMIT (30 * SECOND)

static RunOptions usual_options(void) {
    return (RunOptions){.verdicts =
                            GAME_VERDICTS & ~(ONLY(VERDICT_REPLAY) | ONLY(VERDICT_RECONNECT)),
                        .tier = TIER_OPTIMISED};
}

bool plan_begin(Plan *plan, const Check *check, const char *name) {
    *plan = (Plan){check,
                   name,
                   {hash_quick(0, bytes_of(name)), 0},
                   .options = usual_options(),
                   .work_limit = PLAN_WORK_LIMIT};
    plan->report = report_new(REPORT_CHECK, name, check->game->path);
    return plan->report;
}

void plan_free(Plan *plan) {
    runner_free(plan->runner);
    proctor_script_free(plan->script);
    for (Verdict verdict = 0; verdict < VERDICTS; verdict++)
        proctor_script_free(plan->evidence[verdict]);
    proctor_report_free(plan->report);
    pool_free(&plan->pool);
}

void plan_report_progress(const Plan *plan) {
    int64_t played = plan->report->game_time +
                     (plan->runner ? runner_now(plan->runner) - plan->runner->began : 0);
    announce_progress(plan->check->announcer, "checking %s: %s, %s of game time",
                      plan->check->game->meta.slug, plan->name, duration_rounded(played).text);
}

static void keep_evidence(Plan *plan, Finding *finding) {
    const Finding *kept = report_finding(plan->report, finding->verdict);
    if (!finding->status || (kept && kept->status >= finding->status)) return;
    Script *copy = script_copy(plan->script);
    plan->report->pool.failed |= !copy;
    proctor_script_free(plan->evidence[finding->verdict]);
    plan->evidence[finding->verdict] = copy;
    finding->plan = label_printf("%s", plan->name);
}

void plan_finish(Plan *plan) {
    Runner *runner = plan->runner;
    if (runner) {
        bool cut_short = runner->stopped && !runner->broken;
        plan_step(plan, step_of(STEP_CLOSE, 0));
        runner_settle(runner);
        for (Verdict verdict = 0; verdict < VERDICTS; verdict++)
            keep_evidence(plan, &runner->findings[verdict]);
        plan->faulted |= runner->stopped || runner_room(runner)->state.dead;
        report_absorb(plan->report, runner);
        if (cut_short)
            buffer_printf(&plan->report->notes, "the %s plan was cut short after %s of work\n",
                          plan->name, duration_rounded(plan->report->tally.work).text);
    }
    runner_free(runner);
    proctor_script_free(plan->script);
    plan->runner = NULL;
    plan->script = NULL;
}

static Script *adopt(Plan *plan, Script *script) {
    plan->report->pool.failed |= !script;
    if (script)
        script->room.first_seats = 0,
        script->room.keep_globals = plan->check->options->keep_globals,
        script->room.rules = RULES_ARCADE;
    return plan->script = script;
}

static bool should_stop(Plan *plan) {
    plan_finish(plan);
    return plan->faulted || plan->report->error || plan->report->pool.failed || plan->pool.failed;
}

Script *plan_prepare(Plan *plan, Mode mode) {
    return should_stop(plan) ? NULL
                             : adopt(plan, cast_room(plan->check->game, mode, &plan->random));
}

Script *plan_prepare_smoke(Plan *plan) {
    return !plan->check->smoke || should_stop(plan) ? NULL
                                                    : adopt(plan, script_like(plan->check->smoke));
}

bool plan_start(Plan *plan, int seats) {
    Error error;
    plan->options.work_limit = MAX(plan->work_limit - plan->report->tally.work, 1);
    plan->runner =
        runner_new((Subject){plan->check->game, NULL}, plan->script, plan->options, &error);
    plan->options = usual_options();
    if (!plan->runner)
        return plan->report->error = pool_text(&plan->report->pool, bytes_of(error.message)), false;
    runner_start(plan->runner);
    for (int seat = 0; seat < seats; seat++) plan_step(plan, seat_step(STEP_JOIN, seat));
    return plan_is_live(plan);
}

bool plan_is_live(const Plan *plan) {
    return plan->runner && !plan->runner->stopped && !runner_is_over(plan->runner);
}

int plan_members(const Plan *plan) {
    return plan_is_live(plan) ? (int)runner_room(plan->runner)->state.members.count : 0;
}
int plan_member(const Plan *plan, int index) {
    return index >= 0 && index < plan_members(plan)
               ? runner_room(plan->runner)->state.members.seats[index]
               : 0;
}

int plan_usual_seats(const Plan *plan, int wanted) {
    return MIN(MAX(wanted, plan->check->game->meta.min_players),
               game_most_seats(plan->check->game));
}

void plan_step(Plan *plan, Step step) {
    if (!plan_is_live(plan) || !room_allows(runner_room(plan->runner), &step)) return;
    step.line = 0;
    if (step.kind == STEP_JOIN)
        plan->script->room.seats_used = MAX(plan->script->room.seats_used, (int)step.seat + 1);
    if (vector_push(&plan->script->steps, step))
        runner_step(plan->runner, &step);
    else
        runner_run_out_of_memory(plan->runner);
}

void plan_beats(Plan *plan, int64_t count) {
    if (plan_is_live(plan) && count)
        plan_step(plan, step_of(STEP_ADVANCE, count * plan->script->heartbeat));
}

void plan_await_frames(Plan *plan) {
    plan_beats(plan, 1);
    if (plan_is_live(plan) && plan->runner->lanes[ROLE_GUEST]->judge.memory.waiting_count)
        plan_beats(plan, SECOND / plan->script->heartbeat + 1);
}

void plan_join(Plan *plan, int seat) {
    plan_step(plan, seat_step(STEP_JOIN, seat));
    plan_await_frames(plan);
}

void plan_play(Plan *plan, int count) {
    while (count > 0 && plan_is_live(plan)) {
        int inputs = 1 + (int)random_below(&plan->random, 3);
        int beats = 1 + (int)random_below(&plan->random, random_one_in(&plan->random, 8) ? 24 : 3);
        int seat =
            plan_member(plan, (int)random_below(&plan->random, (uint64_t)plan_members(plan)));
        for (int i = 0; i < inputs; i++)
            plan_step(plan,
                      input_step(seat, likely_input(&plan->random, &plan->check->game->meta)));
        plan_beats(plan, beats);
        count -= inputs + beats;
    }
}
