// Judges games with no script: the kit's script, then the plans, then a scenario for each finding.
#include "base/file.h"
#include "base/parallel.h"
#include "check/kit_script.h"
#include "check/plan.h"
#include "explore/present.h"
#include "scenario/flatten.h"
#include "scenario/timeline.h"
#include "scenario/waivers.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    LEAST_CALLBACKS = 5000,
    MOST_SMOKE_STEPS = 5000,
    SHRINK_BUDGET = 2500,
    SMALL_GAME_SHRINK_BUDGET = 20000,
    MOST_PLANS = 24
};

typedef struct {
    const char *const *paths;
    const proctor_check_options *options;
    Results *results;
    size_t threads; // for each game
    Announcer announcer;
} Batch;

typedef struct {
    Check check;
    const Batch *batch;
    size_t index;
    Report *report;
    Plan plans[MOST_PLANS]; // the first is the kit's script, and the last makes up the numbers
    size_t plan_count;
    Script *evidence[VERDICTS]; // borrowed from the plans
    Error errors[VERDICTS];
} Job;

static void run_plan(void *context, size_t index) {
    Plan *plan = &((Job *)context)->plans[index + 1];
    plans[index].run(plan);
    plan_finish(plan);
    plan_report_progress(plan);
}

static bool run_kit_script(Job *job, Error *error) {
    Plan *plan = &job->plans[job->plan_count++];
    const proctor_check_options *options = job->check.options;
    *plan = (Plan){.script = kit_script(job->check.game, error)};
    if (!plan->script) return false;
    plan->script->room.keep_globals = options->keep_globals;
    // A full check names a delta that was never resent, not the difference that it makes.
    RunOptions run = {.verdicts = options->quick ? 0 : ONLY(VERDICT_FRAME_PROTOCOL)};
    plan->report = run_with_rows(job->check.game, plan->script, run, error);
    if (!plan->report) return false;
    if (!vector_assign(&job->report->rows, &plan->report->rows)) return fail_memory(error);
    EACH(finding, &plan->report->findings) {
        // What is wrong before the room starts needs no script to show it.
        if (finding->verdict == VERDICT_METADATA || finding->verdict == VERDICT_WIRE_REVISION ||
            !game_is_playable(job->check.game))
            continue;
        finding->plan = label_printf("kit's script");
        if (!(plan->evidence[finding->verdict] = script_copy(plan->script)))
            return fail_memory(error);
    }
    return true;
}

static bool add_plan(Job *job, const char *name, Error *error) {
    return plan_begin(&job->plans[job->plan_count++], &job->check, name) || fail_memory(error);
}

static bool run_plans(Job *job, Error *error) {
    size_t count = 0;
    for (; plans[count].name; count++)
        if (!add_plan(job, plans[count].name, error)) return false;
    if (!module_prepare(job->check.game->module, TIER_OPTIMISED, error)) return false;
    parallel_for(count, job->batch->threads, run_plan, job);
    uint64_t callbacks = 0;
    bool faulted = false;
    for (size_t i = 0; i < job->plan_count; i++)
        callbacks += job->plans[i].report->tally.callbacks, faulted |= job->plans[i].faulted;
    if (faulted || callbacks >= LEAST_CALLBACKS) return true;
    if (!add_plan(job, "random play", error)) return false;
    plan_play_on(&job->plans[job->plan_count - 1], LEAST_CALLBACKS - callbacks);
    return true;
}

static int64_t length_to(const Script *script, const Finding *finding) {
    return script ? steps_length(script->steps.items,
                                 MIN((size_t)(finding->step + 1), script->steps.count),
                                 script->heartbeat)
                  : 0;
}

// Of each verdict's findings, keeps the worst, and of those the quickest to reach.
static bool merge(Job *job, Plan *plan, Error *error) {
    Report *report = job->report, *part = plan->report;
    if (part->error) return fail(error, "%s", part->error);
    if (part->pool.failed || part->notes.failed || plan->pool.failed) return fail_memory(error);
    if (plan == job->plans)
        report->worst_step = part->worst_step;
    else if (part->tally.worst_work > report->tally.worst_work)
        report->worst_step = -1;
    tally_add(&report->tally, &part->tally);
    report->game_time = saturating_add(report->game_time, part->game_time);
    buffer_add(&report->notes, buffer_bytes(&part->notes));
    EACH(finding, &part->findings) {
        Verdict verdict = finding->verdict;
        Finding *kept = report_finding(report, verdict);
        if (verdict >= VERDICTS || (kept && kept->status > finding->status)) continue;
        if (kept && kept->status == finding->status) {
            if (length_to(job->evidence[verdict], kept) <=
                length_to(plan->evidence[verdict], finding))
                continue;
            kept->status = PROCTOR_PASS;
        }
        job->evidence[verdict] = plan->evidence[verdict];
        report_add(report, finding);
    }
    return true;
}

static void add_command(const Job *job, Finding *finding) {
    const proctor_check_options *options = job->check.options;
    buffer_printf(&finding->command, "proctor check %s%s%s", options->quick ? "--quick " : "",
                  options->full ? "--full " : "", options->keep_globals ? "--keep-globals " : "");
    if (options->soak)
        buffer_printf(&finding->command, "--soak %s ", duration_label(*options->soak).text);
    text_add_shell_word(&finding->command, job->check.game->path);
}

// Two games in one command may have one name.
static Label stem_for(const Job *job, Verdict verdict) {
    Label place =
        job->batch->results->reports.count > 1 ? label_printf("%zu-", job->index + 1) : (Label){""};
    return label_printf("%s%s-%s", place.text, job->check.game->meta.slug,
                        verdict_slug(verdict).text);
}

static void present_finding(void *context, size_t index) {
    Job *job = context;
    const proctor_check_options *options = job->check.options;
    Finding *finding = &job->report->findings.items[index];
    Script *script = job->evidence[finding->verdict];
    bool is_trend = finding->verdict == VERDICT_MEMORY && finding->status == PROCTOR_WARN;
    if (script && !is_trend && !job->report->waivers[finding->verdict]) {
        Label stem = stem_for(job, finding->verdict);
        bool small =
            job->report->tally.work < (int64_t)job->report->tally.callbacks * MILLISECOND / 2;
        Presentation how = {
            {job->check.game, TIER_BASELINE, small ? SMALL_GAME_SHRINK_BUDGET : SHRINK_BUDGET},
            options->out,
            stem.text,
            options->record};
        // The report has a row for each of the kit's steps, so those keep their numbers.
        int64_t step = finding->step;
        present(how, script, finding, &job->errors[finding->verdict]);
        if (script == job->plans[0].evidence[finding->verdict]) finding->step = step;
    }
    if (!finding->command.size && !finding->scenario.size) add_command(job, finding);
}

static bool load_smoke(Job *job, Script **own, Error *error) {
    const Game *game = job->check.game;
    const char *path = path_join(&job->report->pool, game->folder, "smoke.yaml");
    if (!file_exists(path)) return true;
    *own = script_load(path, AS_SMOKE, error);
    if (*own && (*own)->room.seats_used > game_most_seats(game)) {
        buffer_printf(&job->report->notes,
                      "smoke.yaml was left out: it has more seats than this game allows\n");
        return true;
    }
    return *own && (job->check.smoke = script_flatten(game, *own, MOST_SMOKE_STEPS, error));
}

static bool judge(Job *job, Script **smoke, Error *error) {
    const proctor_check_options *options = job->check.options;
    const Game *game = job->check.game;
    Report *report = job->report;
    bool playable = game_is_playable(game), thorough = playable && !options->quick;
    report_describe_game(report, game);
    report->judged = thorough ? GAME_VERDICTS : playable ? KIT_VERDICTS : 0;
    if (playable && !waivers_read(report, game->folder, error)) return false;
    if ((thorough && !load_smoke(job, smoke, error)) || !run_kit_script(job, error) ||
        (thorough && !run_plans(job, error)))
        return false;
    for (size_t i = 0; i < job->plan_count; i++)
        if (!merge(job, &job->plans[i], error)) return false;
    parallel_for(report->findings.count, job->batch->threads, present_finding, job);
    EACH(finding, &report->findings) {
        if (*job->errors[finding->verdict].message)
            return fail(error, "%s", job->errors[finding->verdict].message);
        if (options->strict) finding->status = PROCTOR_FAIL;
    }
    if (options->record && playable)
        timeline_record((Subject){game, NULL},
                        job->check.smoke ? job->check.smoke : job->plans[0].script,
                        (RunOptions){.lenient = true}, &report->timeline);
    if (options->require_leaderboard && !proctor_report_require_leaderboard(report, error))
        return false;
    // The kit's script is too short to show that a waiver is not needed.
    if (thorough) waivers_check_stale(report, game->folder);
    return true;
}

static void check_game(void *context, size_t index) {
    Batch *batch = context;
    const char *path = batch->paths[index];
    Report *report = report_new(REPORT_CHECK, path, path);
    Job *job = report ? calloc(1, sizeof *job) : NULL;
    if (job) {
        Error error;
        Script *smoke = NULL;
        int64_t began = real_time();
        Game *game =
            game_load(path, batch->options->quick ? TIER_BASELINE : TIER_OPTIMISED, &error);
        job->check = (Check){game, batch->options, NULL, &batch->announcer};
        job->batch = batch, job->index = index, job->report = report;
        if (!game || !judge(job, &smoke, &error))
            report->error = pool_text(&report->pool, bytes_of(error.message));
        report->real_time = real_time() - began;
        for (size_t i = 0; i < job->plan_count; i++) plan_free(&job->plans[i]);
        proctor_script_free((Script *)job->check.smoke);
        proctor_script_free(smoke);
        proctor_game_free(game);
    } else if (report) {
        report->pool.failed = true;
    }
    free(job);
    announce_report(&batch->announcer, batch->results, index, report_checked(report, NULL));
}

Results *proctor_check(const char *const *paths, size_t count, const proctor_check_options *options,
                       Error *error) {
    Batch batch = {paths, options, results_new("check", count, error), processor_count(),
                   ANNOUNCER(options->observer)};
    if (!batch.results) return NULL;
    batch.results->uncounted = count == 1;
    parallel_for(count, batch.threads, check_game, &batch);
    return results_checked(batch.results, error);
}
