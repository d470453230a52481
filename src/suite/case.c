#include "suite/case.h"

#include "base/file.h"
#include "scenario/coverage.h"
#include "scenario/timeline.h"
#include "scenario/waivers.h"
#include "suite/goldens.h"

const char *script_module_path(Pool *pool, const Script *script, const char *fallback) {
    const char *named = script->plugin ? script->plugin : script->game;
    if (!named && fallback) return pool_text(pool, bytes_of(fallback));
    return path_join(pool, script->folder, named ? named : "game.wasm");
}

Module *subject_module(Subject subject) {
    return subject.game ? subject.game->module : subject.plugin ? subject.plugin->module : NULL;
}

void subject_free(Subject subject) {
    proctor_game_free((Game *)subject.game);
    proctor_plugin_free((Plugin *)subject.plugin);
}

Subject subject_load(const char *path, bool is_plugin, Tier tier, Error *error) {
    Subject subject = {is_plugin ? NULL : game_load(path, tier, error),
                       is_plugin ? proctor_plugin_load(path, error) : NULL};
    if (!subject_module(subject)) return subject;
    bool prepared = module_prepare(subject_module(subject), tier, error);
    for (size_t i = 0; prepared && is_plugin && i < subject.plugin->libraries.count; i++)
        prepared = module_prepare(subject.plugin->libraries.items[i].module, tier, error);
    if (prepared) return subject;
    fail_in(error, path);
    subject_free(subject);
    return (Subject){0};
}

// Warnings would fail nothing, so the one that costs a second room is only sought if they do.
VerdictSet scenario_verdicts(const Script *script) {
    VerdictSet verdicts = ALL_VERDICTS;
    if (script->room.rules == RULES_KIT) {
        verdicts = KIT_VERDICTS | ONLY(VERDICT_REPLAY) | ONLY(VERDICT_FRAME_PROTOCOL);
        verdicts |= SMOKE_VERDICTS;
    }
    return script->strict || script->names_reconnect ? verdicts
                                                     : verdicts & ~ONLY(VERDICT_RECONNECT);
}

typedef struct {
    Report *report;
    Runner *runner;
    const proctor_test_options *options;
    Chain chain;
    Timeline timeline;
    size_t denials_noted;
} Case;

enum { DENIALS_NOTED = 8 };

static void hear(void *context, const Event *event) {
    Case *run = context;
    if (run->runner->script->pin) chain_read(&run->chain, event);
    if (run->options->record) timeline_read(&run->timeline, event);
    if (event->kind == EVENT_HIBERNATE) coverage_collect(&run->report->coverage, run->runner);
    if (event->kind == EVENT_DENIED && run->denials_noted++ < DENIALS_NOTED)
        event_describe(&run->report->notes, event), buffer_byte(&run->report->notes, '\n');
}

// A request that nothing answers ends the call as a fault, but the fault is the script's.
static void check_consumed(Case *run) {
    PluginRun *plugin = &run->runner->lanes[ROLE_GUEST]->plugin;
    Finding *fault = &run->runner->findings[VERDICT_GUEST_FAULT];
    Buffer unused = {0};
    if (!run->runner->stopped) plugin_run_add_unused(plugin, &unused);
    Buffer *detail = plugin->unscripted.size ? &plugin->unscripted : &unused;
    Finding *finding = detail->size
                           ? report_fail(run->report, FAILURE_UNCONSUMED, "%s", buffer_text(detail))
                           : NULL;
    if (finding && plugin->unscripted.size &&
        bytes_contain(buffer_bytes(&fault->detail), bytes_of(UNSCRIPTED))) {
        finding->step = fault->step, finding->line = fault->line;
        finding_clear(fault);
    }
    run->report->pool.failed |= unused.failed || plugin->unscripted.failed;
    buffer_free(&unused);
}

static bool settle_goldens(Case *run, const Script *script, bool finished, Error *error) {
    Report *report = run->report;
    Buffer command = {0};
    buffer_put(&command, "proctor test --update ");
    if (run->options->game && !script->game && !script->plugin)
        buffer_put(&command, "--game "), text_add_shell_word(&command, run->options->game),
            buffer_byte(&command, ' ');
    text_add_shell_word(&command, script->path);
    Goldens goldens = {goldens_folder(&report->pool, script->path),
                       pool_take(&report->pool, &command), script->pin ? &run->chain : NULL,
                       finished};
    if (report->pool.failed) return fail_memory(error);
    if (!run->options->update) return goldens_compare(report, &goldens, error);
    return !finished || proctor_report_status(report) == PROCTOR_FAIL ||
           goldens_update(report, &goldens, error);
}

// What the game has waived does not stop a scenario, unless it would stop the guest.
static bool drop_waived(Report *report, Subject subject, RunOptions *options, Error *error) {
    VerdictSet fatal = ONLY(VERDICT_GUEST_FAULT) | ONLY(VERDICT_DEADLINE) | ONLY(VERDICT_MEMORY) |
                       ONLY(VERDICT_REPLAY);
    if (subject.game && !waivers_read(report, subject.game->folder, error)) return false;
    for (Verdict verdict = 0; verdict < VERDICTS; verdict++) {
        if (ONLY(verdict) & fatal) report->waivers[verdict] = NULL;
        if (report->waivers[verdict]) options->stop_at &= ~ONLY(verdict);
    }
    return true;
}

static bool run_script(Case *run, Subject subject, const Script *script, Tier tier, Error *error) {
    Report *report = run->report;
    RunOptions options = {.verdicts = scenario_verdicts(script),
                          .stop_at = ALL_VERDICTS,
                          .tier = tier,
                          .listener = {hear, run}};
    if (!drop_waived(report, subject, &options, error) ||
        !(run->runner = runner_new(subject, script, options, error)))
        return false;
    run->chain.runner = run->timeline.runner = run->runner;
    runner_run(run->runner);
    if (subject.plugin) check_consumed(run);
    coverage_collect(&run->report->coverage, run->runner);
    if (run->options->record) timeline_finish(&run->timeline, &report->timeline);
    bool finished = !run->runner->stopped;
    report_absorb(report, run->runner);
    for (size_t i = report->findings.count; i--;)
        if (!report_status_of(report, &report->findings.items[i]))
            finding_clear(&report->findings.items[i]), vector_remove(&report->findings, i);
    return report->error || settle_goldens(run, script, finished, error);
}

void case_run(Report *report, Subject subject, Tier tier, const proctor_test_options *options) {
    Case run = {.report = report, .options = options};
    Error error;
    chain_begin(&run.chain);
    Script *script = script_load(report->path, AS_SCENARIO, &error);
    if (script && (script->guest == FOR_PLUGINS) != (subject.plugin != NULL))
        report->error = "the file changed while the suite was running";
    else if (!script || !run_script(&run, subject, script, tier, &error))
        report->error = pool_text(&report->pool, bytes_of(error.message));
    timeline_free(&run.timeline);
    chain_free(&run.chain);
    runner_free(run.runner);
    proctor_script_free(script);
}
