// The public ways to run a script against a game: whole, for shots, or a step at a time.
#include "arcade/hibernate.h"
#include "scenario/report.h"
#include "scenario/timeline.h"

#include <stdlib.h>

static VerdictSet verdicts_for(const Script *script) {
    return script->room.rules == RULES_KIT ? KIT_VERDICTS : GAME_VERDICTS & ~ONLY(VERDICT_REPLAY);
}

// A scripted store can only be slow in a script that says so; these are not listed when they pass.
#define WAIT_VERDICTS (ONLY(VERDICT_HOST_WAIT) | ONLY(VERDICT_SHUTDOWN))

static Report *report_for(const Game *game, const Script *script, VerdictSet judged) {
    Report *report = report_new(REPORT_RUN, game->path, game->path);
    if (!report) return NULL;
    report_describe_game(report, game);
    report->judged = judged & ~WAIT_VERDICTS;
    if (script && script->path) report->script = pool_text(&report->pool, bytes_of(script->path));
    return report;
}

// Frees the runner. What stopped it from going on is the caller's error.
static Report *conclude(Report *report, Runner *runner, Error *error) {
    if (report) report_absorb(report, runner);
    runner_free(runner);
    report = report_checked(report, error);
    if (!report || !report->error) return report;
    error_write(error, "%s", report->error);
    proctor_report_free(report);
    return NULL;
}

proctor_row runner_row(const Runner *runner, const Step *step) {
    static const Tally nothing;
    const Tally *tally = !step || step_acts(step) ? &runner->recent : &nothing;
    const char *callback = !step                      ? "start"
                           : step->kind == STEP_JOIN  ? "join"
                           : step->kind == STEP_LEAVE ? "leave"
                           : step->kind == STEP_CLOSE ? "close"
                           : step->kind <= STEP_TEXT  ? "input"
                                                      : "wake";
    return (proctor_row){runner->step,         tally->callbacks ? callback : "",
                         tally->latency,       tally->work,
                         tally->exit,          tally->frames,
                         runner->total.memory, tally->callbacks && runner_room(runner)->state.dead};
}

static void add_row(Report *report, const Runner *runner, const Step *step) {
    if (report && !vector_push(&report->rows, runner_row(runner, step))) report->pool.failed = true;
}

Report *run_with_rows(const Game *game, const Script *script, RunOptions options, Error *error) {
    options.verdicts |= verdicts_for(script) | WAIT_VERDICTS;
    Runner *runner = runner_new((Subject){game, NULL}, script, options, error);
    if (!runner) return NULL;
    Report *report = report_for(game, script, options.verdicts);
    runner_start(runner);
    if (!runner->stopped) add_row(report, runner, NULL);
    for (size_t i = 0; i < script->steps.count && !runner->stopped; i++) {
        runner_step(runner, &script->steps.items[i]);
        add_row(report, runner, &script->steps.items[i]);
    }
    return conclude(report, runner, error);
}

Report *proctor_run(const Game *game, const Script *script, Error *error) {
    return run_with_rows(game, script, (RunOptions){.tier = script_tier(script)}, error);
}

Game *proctor_game_load_for(const char *path, const Script *script, Error *error) {
    return game_load(path, script_tier(script), error);
}

Report *proctor_smoke(const Game *game, const Script *script, bool record, Error *error) {
    Timeline timeline = {0};
    RunOptions options = {
        .verdicts = SMOKE_VERDICTS, .stop_at = ALL_VERDICTS, .tier = script_tier(script)};
    if (record) options.listener = (Listener){timeline_read, &timeline};
    Runner *runner = runner_new((Subject){game, NULL}, script, options, error);
    if (!runner) return NULL;
    Report *report = report_for(game, script, options.verdicts);
    timeline.runner = runner;
    runner_run(runner);
    if (record && report) timeline_finish(&timeline, &report->timeline);
    timeline_free(&timeline);
    return conclude(report, runner, error);
}

Report *proctor_inspect(const Game *game, Error *error) {
    Report *report = report_for(game, NULL, KIT_VERDICTS & ~ONLY(VERDICT_HIBERNATION));
    Judge *judge = calloc(1, sizeof *judge);
    if (report && judge) {
        judge->enabled = report->judged;
        judge_game(judge, game);
        for (Verdict verdict = 0; verdict < VERDICTS; verdict++)
            report_add(report, &judge->findings[verdict]);
    }
    if (report && !judge) report->pool.failed = true;
    free(judge);
    return report_checked(report, error);
}

struct proctor_room {
    Script *own; // the default script, and the keeper of what steps point to
    Runner *runner;
};

proctor_room *proctor_room_open(const Game *game, const Script *script, Error *error) {
    proctor_room *room = calloc(1, sizeof *room);
    if (!room) return fail_memory(error), NULL;
    room->own = proctor_script_new(error);
    if (!script) script = room->own;
    if (room->own)
        room->runner = runner_new(
            (Subject){game, NULL}, script,
            (RunOptions){.verdicts = verdicts_for(script) | WAIT_VERDICTS, .tier = TIER_OPTIMISED},
            error);
    if (room->runner) runner_start(room->runner);
    if (room->runner && (!room->runner->broken || fail(error, "%s", room->runner->error.message)))
        return room;
    proctor_room_free(room);
    return NULL;
}

bool proctor_room_step(proctor_room *room, proctor_step from, proctor_row *row, Error *error) {
    Runner *runner = room->runner;
    Step step;
    if (!step_from_public(room->own, from, &step, error)) return false;
    // A step that could not be taken is in the report; the room itself is still there.
    runner->stopped = runner->broken || !game_is_playable(runner->subject.game);
    runner_step(runner, &step);
    if (row) *row = runner_row(runner, &step);
    return !runner->broken || fail(error, "%s", runner->error.message);
}

static bool check_playable(const proctor_room *room, Error *error) {
    return game_is_playable(room->runner->subject.game) ||
           fail(error, "%s did not load", room->runner->subject.game->path);
}

void *proctor_room_snapshot(proctor_room *room, size_t *size, Error *error) {
    Buffer blob = {0};
    if (!check_playable(room, error) || !room_save(runner_room(room->runner), &blob, error))
        return buffer_free(&blob), NULL;
    *size = blob.size;
    return blob.data;
}

bool proctor_room_restore(proctor_room *room, const void *blob, size_t size, Error *error) {
    Runner *runner = room->runner;
    if (!check_playable(room, error) ||
        !room_restore(runner_room(runner), bytes_at(blob, size), error))
        return false;
    for (Role role = ROLE_REPLAY; role < ROLES; role++) runner_drop_lane(runner, role);
    runner->lanes[ROLE_GUEST]->judge.memory = (RuleMemory){0};
    return true;
}

Frame *public_room_screen(const proctor_room *room, int seat) {
    return room_screen(runner_room(room->runner), seat);
}

Report *proctor_room_finish(proctor_room *room, Error *error) {
    Runner *runner = room->runner;
    room->runner = NULL;
    Report *report = conclude(
        report_for(runner->subject.game, runner->script, runner->options.verdicts), runner, error);
    proctor_room_free(room);
    return report;
}

void proctor_room_free(proctor_room *room) {
    if (!room) return;
    runner_free(room->runner);
    proctor_script_free(room->own);
    free(room);
}
