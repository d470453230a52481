// Runs the conformance scenarios against a host, each in a worker.
#include "conform/hosts.h"
#include "conform/trial.h"
#include "scenario/announce.h"
#include "suite/parcel.h"
#include "suite/ratchet.h"
#include "suite/workers.h"

#include <sys/wait.h>

#define ANSWER_TIMEOUT (10 * SECOND)

// A worker must outlive its host command, whose children only it can stop.
#define COMMAND_GRACE (10 * SECOND)

// A scenario mostly waits, and asks its host a handful of things.
enum { WORKERS = 5, ANSWERS_IN_A_SCENARIO = 3 };

static const uint8_t probe[] = {
#include "probe.wasm.inc"
};

typedef struct {
    const char *label, *known, *wasm;
    const proctor_host *host;
    Results *results;
    Announcer announcer;
} Conformance;

static void work(void *context, size_t job, Buffer *output) {
    const Conformance *run = context;
    Report *report = report_new(REPORT_CASE, "", "");
    if (report) host_trial_run(&host_scenarios[job], run->host, run->wasm, report);
    parcel_pack(output, report);
}

static void done(void *context, size_t job, const JobResult *result) {
    Conformance *run = context;
    Report *report = report_new(REPORT_CASE, host_scenarios[job].name, host_scenarios[job].stem);
    if (report) {
        report->real_time = result->time;
        if (result->end == JOB_DONE)
            parcel_unpack(report, result->output);
        else if (result->end == JOB_CRASHED)
            report_fail(report, FAILURE_CRASH, "%s died: %s", run->label,
                        WIFSIGNALED(result->status) ? strsignal(WTERMSIG(result->status))
                                                    : "it exited");
        else
            report_fail(report, FAILURE_OVER_BUDGET,
                        "%s hung, or used too much memory, and was stopped", run->label);
        EACH(finding, &report->findings) {
            if (finding->step >= 0)
                buffer_printf(&finding->detail, "\nat step %lld of %s",
                              (long long)finding->step + 1, report->path);
        }
        if (run->known) ratchet_apply(report, run->known, host_scenarios[job].stem, false);
    }
    announce_report(&run->announcer, run->results, job, report_checked(report, NULL));
}

static bool check_rows(Pool *pool, Conformance *run, const char *base, Error *error) {
    size_t cases = run->results->reports.count;
    Names rows;
    for (RatchetList list = 0; list < RATCHET_LISTS; list++) {
        if (!ratchet_rows(pool, run->known, list, &rows, error)) return false;
        for (size_t i = 0; i < rows.count; i++) {
            const HostScenario *scenario = host_scenarios;
            while (scenario->stem && strcmp(pool_printf(pool, "%s.yaml", scenario->stem),
                                            path_name(rows.items[i])) != 0)
                scenario++;
            if (!scenario->stem &&
                !results_add_stray(run->results, rows.items[i], FAILURE_RATCHET,
                                   "this row names no conformance scenario", error))
                return false;
        }
    }
    if (base && !(ratchet_verify_base(run->known, base, error) &&
                  ratchet_check_base(run->results, run->known, base, error)))
        return false;
    if (run->results->reports.count > cases)
        announce_report(&run->announcer, run->results, cases, run->results->reports.items[cases]);
    return true;
}

static int64_t timeout_of(const proctor_conform_options *options) {
    return options && options->timeout ? *options->timeout : ANSWER_TIMEOUT;
}

static int64_t lifetime_of(const proctor_conform_options *options) {
    return saturating_multiply(timeout_of(options), ANSWERS_IN_A_SCENARIO);
}

static Results *judge_host(const char *label, const proctor_host *host,
                           const proctor_conform_options *options, int64_t grace, Error *error) {
    static const proctor_conform_options defaults;
    if (!options) options = &defaults;
    if (options->known ? !folder_exists(options->known) : options->base != NULL)
        return fail(error, "known failures need a folder that exists"), NULL;
    size_t count = 0;
    while (host_scenarios[count].stem) count++;
    Pool pool = {0};
    Conformance run = {label,
                       options->known,
                       NULL,
                       host,
                       results_new("conform", count, error),
                       ANNOUNCER(options->observer)};
    const char *scratch = run.results ? folder_make_scratch(&pool, error) : NULL;
    int64_t limit = saturating_add(lifetime_of(options), grace);
    Jobs jobs = {count, WORKERS, limit, limit, INT64_C(4) << 30, work, done, &run};
    bool ran = scratch &&
               file_write_parts(run.wasm = path_join(&pool, scratch, "probe.wasm"),
                                &(Bytes){probe, sizeof probe}, 1, error) &&
               workers_run(&jobs, error) &&
               (!options->known || check_rows(&pool, &run, options->base, error));
    if (scratch) folder_remove(scratch);
    pool_free(&pool);
    if (!ran) return proctor_results_free(run.results), NULL;
    run.results->list_key = "scenarios";
    buffer_put(&run.results->notes, "host: "), text_add_clean(&run.results->notes, bytes_of(label)),
        buffer_byte(&run.results->notes, '\n');
    return results_checked(run.results, error);
}

Results *proctor_conform(const char *label, const proctor_host *host,
                         const proctor_conform_options *options, Error *error) {
    return judge_host(label, host, options, 0, error);
}

Results *proctor_conform_command(const char *command, const proctor_conform_options *options,
                                 Error *error) {
    proctor_host host = command ? command_host : own_host;
    HostCommand program = {command, timeout_of(options), lifetime_of(options)};
    Plugin *plugin =
        command ? NULL : proctor_plugin_from_bytes("probe", probe, sizeof probe, error);
    host.context = command ? (void *)&program : plugin;
    bool ready = command || (plugin && module_prepare(plugin->module, TIER_BASELINE, error));
    Results *results =
        ready ? judge_host(command ? command : "proctor", &host, options, COMMAND_GRACE, error)
              : NULL;
    proctor_plugin_free(plugin);
    return results;
}
