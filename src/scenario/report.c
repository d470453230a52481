#include "scenario/report.h"

#include <stdlib.h>

Report *report_new(ReportKind kind, const char *name, const char *path) {
    Report *report = calloc(1, sizeof *report);
    if (!report) return NULL;
    Buffer clean = {0};
    text_add_clean(&clean, bytes_of(name));
    report->kind = kind;
    report->name = pool_take(&report->pool, &clean);
    report->path = pool_text(&report->pool, bytes_of(path));
    report->worst_step = -1;
    report->deadline = ARCADE_DEADLINE;
    report->memory_limit = ARCADE_MEMORY;
    return report;
}

void proctor_report_free(Report *report) {
    if (!report) return;
    EACH(finding, &report->findings) finding_clear(finding);
    free(report->findings.items);
    free(report->rows.items);
    shots_free(&report->shots);
    buffer_free(&report->notes);
    buffer_free(&report->timeline);
    buffer_free(&report->output);
    buffer_free(&report->coverage);
    pool_free(&report->pool);
    free(report);
}

void report_describe_game(Report *report, const Game *game) {
    Buffer text = {0};
    if (!game_is_playable(game)) return;
    json_add_borrowed(&text, game->meta.json, JSON_COMPACT);
    report->meta = pool_take(&report->pool, &text);
    report->name = pool_text(&report->pool, bytes_of(game->meta.slug));
    report->has_leaderboard = game->meta.has_leaderboard;
}

Finding *report_finding(const Report *report, Verdict kind) {
    EACH(finding, &report->findings) {
        if (finding->verdict == kind) return finding;
    }
    return NULL;
}

void report_add(Report *report, Finding *finding) {
    if (!finding->status) return;
    Finding *kept = report_finding(report, finding->verdict);
    if (!kept) {
        size_t at = 0;
        while (at < report->findings.count && report->findings.items[at].verdict < finding->verdict)
            at++;
        if (vector_open(&report->findings, at))
            *(kept = &report->findings.items[at]) = (Finding){0};
        else
            report->pool.failed = true;
    }
    if (kept)
        finding_keep_worse(kept, finding);
    else
        finding_clear(finding);
}

Finding *report_fail(Report *report, Verdict kind, const char *format, ...) {
    if (report_finding(report, kind)) return NULL;
    Finding finding = {0};
    va_list arguments;
    va_start(arguments, format);
    finding_vset(&finding, kind, PROCTOR_FAIL, format, arguments);
    va_end(arguments);
    report_add(report, &finding);
    return report_finding(report, kind);
}

void report_absorb(Report *report, Runner *runner) {
    Lane *lane = runner->lanes[ROLE_GUEST];
    const Sandbox *sandbox = lane_sandbox(lane);
    runner_settle(runner);
    for (Verdict kind = 0; kind < FINDING_KINDS; kind++)
        report_add(report, &runner->findings[kind]);
    if (runner->total.worst_work > report->tally.worst_work)
        report->worst_step = runner->worst_step;
    tally_add(&report->tally, &runner->total);
    report->game_time = saturating_add(report->game_time, runner_now(runner) - runner->began);
    if (sandbox->instance) {
        report->deadline = lane_deadline(lane);
        report->memory_limit = (int64_t)sandbox->setup.memory_limit;
    }
    if (sandbox->out_of_memory) runner_run_out_of_memory(runner);
    if (runner->broken && !report->error)
        report->error = pool_text(&report->pool, bytes_of(runner->error.message));
    EACH(shot, &runner->shots) shot->name = pool_text(&report->pool, bytes_of(shot->name));
    if (report->shots.items) return;
    report->shots = runner->shots;
    runner->shots = (Shots){0};
}

Report *report_checked(Report *report, Error *error) {
    bool failed = !report || report->pool.failed || report->notes.failed || report->timeline.failed;
    for (size_t i = 0; !failed && i < report->findings.count; i++)
        failed = finding_ran_out_of_memory(&report->findings.items[i]);
    if (!failed) return report;
    proctor_report_free(report);
    return fail_memory(error), NULL;
}

Status report_status_of(const Report *report, const Finding *finding) {
    bool excused =
        report->known || (finding->verdict < VERDICTS && report->waivers[finding->verdict]);
    return excused ? PROCTOR_PASS : finding->status;
}

Status proctor_report_status(const Report *report) {
    Status worst = report->error ? PROCTOR_FAIL : PROCTOR_PASS;
    EACH(finding, &report->findings) worst = MAX(worst, report_status_of(report, finding));
    return worst;
}

bool proctor_report_require_leaderboard(Report *report, Error *error) {
    if (!report->meta) return true;
    report->judged |= ONLY(VERDICT_LEADERBOARD);
    if (report->has_leaderboard || report_finding(report, VERDICT_LEADERBOARD)) return true;
    Finding *finding =
        report_fail(report, VERDICT_LEADERBOARD,
                    "the catalog needs every game to declare a leaderboard in its metadata");
    if (!finding) return fail_memory(error);
    finding->limit = label_printf("declared");
    finding->measured = label_printf("missing");
    return true;
}

uint32_t proctor_report_abi(const Report *report) { return report->meta ? ABI_VERSION : 0; }
const char *proctor_report_meta(const Report *report) {
    return report->meta ? report->meta : "null";
}
const char *proctor_report_error(const Report *report) { return report->error; }
uint64_t proctor_report_peak_memory(const Report *report) { return report->tally.peak_memory; }
uint64_t proctor_report_callbacks(const Report *report) { return report->tally.callbacks; }

bool proctor_report_row(const Report *report, size_t index, proctor_row *row) {
    if (index < report->rows.count) *row = report->rows.items[index];
    return index < report->rows.count;
}

const char *proctor_report_shot_name(const Report *report, size_t shot) {
    return shot < report->shots.count ? report->shots.items[shot].name : NULL;
}

// What was measured for a verdict that passed. The labels live in the report so that they can be
// lent.
static void describe_pass(const Report *report, Verdict kind, proctor_verdict *verdict) {
    Label *labels = (Label *)report->measures;
    if (kind == VERDICT_DEADLINE) {
        labels[0] = duration_label(report->deadline),
        labels[1] = duration_rounded(report->tally.worst_work);
        verdict->limit = labels[0].text, verdict->measured = labels[1].text,
        verdict->step = report->worst_step;
    } else if (kind == VERDICT_MEMORY) {
        labels[2] = size_label((uint64_t)report->memory_limit),
        labels[3] = size_label(report->tally.peak_memory);
        verdict->limit = labels[2].text, verdict->measured = labels[3].text;
    }
}

bool proctor_report_verdict(const Report *report, size_t index, proctor_verdict *verdict) {
    for (Verdict kind = 0; kind < FINDING_KINDS; kind++) {
        Finding *finding = report_finding(report, kind);
        if ((!finding && !(report->judged & ONLY(kind))) || index--) continue;
        *verdict = (proctor_verdict){finding_name(kind), PROCTOR_PASS, "", "", "", -1};
        if (finding)
            *verdict = (proctor_verdict){
                verdict->name,          report_status_of(report, finding), finding->limit.text,
                finding->measured.text, buffer_text(&finding->detail),     finding->step};
        else
            describe_pass(report, kind, verdict);
        return true;
    }
    return false;
}

Results *results_new(const char *command, size_t count, Error *error) {
    Results *results = calloc(1, sizeof *results);
    if (!results || !vector_reserve(&results->reports, count))
        return free(results), fail_memory(error), NULL;
    results->command = command;
    results->real_time = real_time();
    while (results->reports.count < count) results->reports.items[results->reports.count++] = NULL;
    return results;
}

Results *results_checked(Results *results, Error *error) {
    bool failed = results->notes.failed;
    results->real_time = real_time() - results->real_time;
    EACH(report, &results->reports) failed |= !*report;
    if (!failed) return results;
    proctor_results_free(results);
    return fail_memory(error), NULL;
}

void proctor_results_free(Results *results) {
    if (!results) return;
    EACH(report, &results->reports) proctor_report_free(*report);
    free(results->reports.items);
    buffer_free(&results->notes);
    buffer_free(&results->watched);
    json_decref(results->extra);
    free(results);
}

const Report *proctor_results_report(const Results *results, size_t index) {
    return index < results->reports.count ? results->reports.items[index] : NULL;
}

int proctor_results_exit_code(const Results *results) {
    int code = 0;
    EACH(report, &results->reports)
    code = MAX(code, (*report)->error ? 2 : proctor_report_status(*report) == PROCTOR_FAIL);
    return code;
}
