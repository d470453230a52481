// `test`: finds scenarios, loads each module once, and runs the cases in workers.
#include "base/parallel.h"
#include "scenario/announce.h"
#include "scenario/coverage.h"
#include "suite/case.h"
#include "suite/discover.h"
#include "suite/parcel.h"
#include "suite/ratchet.h"
#include "suite/strays.h"
#include "suite/watch.h"
#include "suite/workers.h"

#include <stdlib.h>
#include <sys/wait.h>

// The wall clock has a say too, but so late that a busy machine does not reach it.
#define WALL_CLOCK_FACTOR 20
#define TIME_BUDGET MINUTE
#define MEMORY_BUDGET (INT64_C(4) << 30)

typedef struct {
    const char *path;
    bool is_plugin;
    int64_t callbacks;
    Tier tier;
    Subject subject;
    const char *error;
    Buffer coverage;
} Guest;

typedef struct {
    Report *report; // until it is announced
    const char *module;
    bool is_plugin, matches;
    int64_t callbacks;
    size_t guest, place; // among the suite's guests, and among its results
} Entry;

typedef struct {
    const proctor_test_options *options;
    Discovered found;
    Entry *entries;
    VECTOR(Entry *) runnable;
    VECTOR(Guest) guests;
    Results *results;
    Announcer announcer;
    Jobs jobs;
    size_t finished, failed;
} Suite;

static bool has_tag(const proctor_test_options *options, const Script *script) {
    const char *const *tags = script->tags.items;
    for (size_t i = 0; i < script->tags.count; i++)
        for (size_t j = 0; j < options->tag_count; j++)
            if (text_equal_folded(bytes_of(tags[i]), options->tags[j])) return true;
    return !options->tag_count;
}

// Keeps only what is needed to choose and schedule it, so that memory does not grow with the steps.
static void read_entry(void *context, size_t index) {
    Suite *suite = context;
    Entry *entry = &suite->entries[index];
    const char *path = suite->found.files.items[index];
    Error error;
    Pool scratch = {0};
    Script *script = script_load(path, AS_SCENARIO, &error);
    Report *report = entry->report = report_new(
        REPORT_CASE, script && script->name ? script->name : scenario_stem(&scratch, path), path);
    if (report) {
        Pool *pool = &report->pool;
        pool->failed |= scratch.failed;
        report->script = report->path;
        entry->matches = matches_filters(suite->options, report->name, path) &&
                         (!script || has_tag(suite->options, script));
        if (!script) report->error = pool_text(pool, bytes_of(error.message));
        if (script && script->why) report->why = pool_text(pool, bytes_of(script->why));
        if (script && script->skip) report->skipped = pool_text(pool, bytes_of(script->skip));
        if (script) {
            entry->module = script_module_path(pool, script, suite->options->game);
            entry->is_plugin = script->guest == FOR_PLUGINS;
            entry->callbacks =
                steps_length(script->steps.items, script->steps.count, script->heartbeat);
        }
    }
    proctor_script_free(script);
    pool_free(&scratch);
}

static bool find_guest(Suite *suite, Entry *entry) {
    for (entry->guest = suite->guests.count; entry->guest--;) {
        Guest *guest = &suite->guests.items[entry->guest];
        if (guest->is_plugin != entry->is_plugin ||
            (strcmp(guest->path, entry->module) != 0 &&
             !paths_are_one_file(guest->path, entry->module)))
            continue;
        guest->callbacks = saturating_add(guest->callbacks, entry->callbacks);
        return true;
    }
    entry->guest = suite->guests.count;
    return vector_push(&suite->guests,
                       (Guest){pool_text(&suite->found.pool, bytes_of(entry->module)),
                               entry->is_plugin, entry->callbacks});
}

static void finish(Suite *suite, Entry *entry) {
    Report *report = report_checked(entry->report, NULL);
    entry->report = NULL;
    suite->finished++;
    suite->failed += !report || proctor_report_status(report) == PROCTOR_FAIL;
    announce_report(&suite->announcer, suite->results, entry->place, report);
    announce_progress(&suite->announcer, "testing: %zu of %zu, %zu failed", suite->finished,
                      suite->results->reports.count, suite->failed);
}

static void work(void *context, size_t job, Buffer *output) {
    Suite *suite = context;
    const Entry *entry = suite->runnable.items[job];
    const Guest *guest = &suite->guests.items[entry->guest];
    Report *report = report_new(REPORT_CASE, "", entry->report->path);
    if (report) case_run(report, guest->subject, guest->tier, suite->options);
    parcel_pack(output, report);
}

static void done(void *context, size_t job, const JobResult *result) {
    Suite *suite = context;
    Entry *entry = suite->runnable.items[job];
    Report *report = entry->report;
    const Jobs *jobs = &suite->jobs;
    report->real_time = result->time;
    if (result->end == JOB_DONE) parcel_unpack(report, result->output);
    if (result->end == JOB_OUT_OF_TIME)
        report_fail(report, FAILURE_OVER_BUDGET, "it ran for more than %s",
                    duration_label(jobs->time_budget).text);
    if (result->end == JOB_OUT_OF_MEMORY)
        report_fail(report, FAILURE_OVER_BUDGET, "it used more than %s of memory",
                    size_label((uint64_t)jobs->memory_budget).text);
    if (result->end == JOB_CRASHED)
        report_fail(report, FAILURE_CRASH, "its worker died: %s",
                    WIFSIGNALED(result->status) ? strsignal(WTERMSIG(result->status))
                                                : "it exited");
    coverage_merge(&suite->guests.items[entry->guest].coverage, buffer_bytes(&report->coverage));
    buffer_free(&report->coverage);
    ratchet_apply(report, path_folder(&report->pool, report->path),
                  scenario_stem(&report->pool, report->path),
                  result->time > jobs->time_budget / 2 || result->memory > jobs->memory_budget / 2);
    finish(suite, entry);
}

// Goldens and rows go by stem, so two scenarios in a folder cannot share one.
static void check_stem(Suite *suite, Report *report, Table *stems) {
    Bytes key = bytes_of(path_join(&report->pool, path_folder(&report->pool, report->path),
                                   scenario_stem(&report->pool, report->path)));
    const Bytes *other = table_get(stems, key);
    if (other)
        report->error =
            pool_printf(&report->pool, "%s: it has the same stem as %s, and so the same goldens",
                        report->path, (const char *)other->data);
    else
        suite->found.pool.failed |= !table_set(stems, key, bytes_of(report->path));
}

static bool select_entries(Suite *suite, Error *error) {
    const proctor_test_options *options = suite->options;
    Table stems = {0};
    size_t matched = 0;
    bool listed = true;
    for (Entry *entry = suite->entries; listed && entry < suite->entries + suite->found.files.count;
         entry++) {
        if (!(listed = entry->report && !entry->report->pool.failed)) break;
        check_stem(suite, entry->report, &stems);
        matched += entry->matches;
        entry->matches &= !options->shards || shard_of(path_name(entry->report->path),
                                                       options->shards) == options->shard;
        entry->place = suite->results->reports.count;
        if (entry->matches)
            listed = vector_push(&suite->results->reports, NULL) &&
                     (entry->report->error || entry->report->skipped || find_guest(suite, entry));
    }
    table_free(&stems);
    if (!listed || suite->found.pool.failed) return fail_memory(error);
    if (!suite->found.files.count)
        return fail(error,
                    "no scenario found: their names end in .scenario.yaml or .scenario.json");
    return matched ||
           fail(error, "no scenario matches: %zu were found, and the filters and tags take none",
                suite->found.files.count);
}

static void load_guests(Suite *suite) {
    EACH(guest, &suite->guests) {
        Error error;
        // Every scenario is run twice, for its replay. A plugin's steps say little of its work.
        guest->tier =
            suite->options->coverage
                ? TIER_TRACED
                : tier_for(saturating_multiply(guest->callbacks, guest->is_plugin ? 20 : 2));
        results_watch(suite->results, guest->path);
        guest->subject = subject_load(guest->path, guest->is_plugin, guest->tier, &error);
        if (!subject_module(guest->subject))
            guest->error = pool_text(&suite->found.pool, bytes_of(error.message));
    }
}

static bool run_entries(Suite *suite, Error *error) {
    const proctor_test_options *options = suite->options;
    for (Entry *entry = suite->entries; entry < suite->entries + suite->found.files.count;
         entry++) {
        Report *report = entry->report;
        if (!entry->matches) continue;
        const char *problem =
            report->error || report->skipped ? NULL : suite->guests.items[entry->guest].error;
        if (problem) report->error = pool_printf(&report->pool, "%s: %s", report->path, problem);
        if (report->error || report->skipped)
            finish(suite, entry);
        else if (!vector_push(&suite->runnable, entry))
            return fail_memory(error);
    }
    int64_t time = options->time_budget ? *options->time_budget : TIME_BUDGET;
    suite->jobs = (Jobs){suite->runnable.count,
                         options->jobs ? options->jobs : processor_count(),
                         time,
                         saturating_multiply(MAX(time, SECOND), WALL_CLOCK_FACTOR),
                         options->memory_budget ? *options->memory_budget : MEMORY_BUDGET,
                         work,
                         done,
                         suite};
    return workers_run(&suite->jobs, error);
}

static bool check_folders(Suite *suite, Error *error) {
    const proctor_test_options *options = suite->options;
    Results *results = suite->results;
    size_t cases = results->reports.count;
    bool checks_base = options->base && options->shard <= 1;
    EACH(folder, &suite->found.folders) {
        if (!strays_check(results, *folder, options, error) ||
            (checks_base && !ratchet_check_base(results, *folder, options->base, error)))
            return false;
    }
    EACH(folder, &suite->found.homes) {
        if (checks_base && !ratchet_check_base(results, *folder, options->base, error))
            return false;
    }
    if (results->reports.count > cases)
        announce_report(&suite->announcer, results, cases, results->reports.items[cases]);
    return true;
}

static void report_coverage(Suite *suite) {
    json_t *modules = json_array();
    EACH(guest, &suite->guests) {
        if (!guest->error)
            modules =
                json_then(modules, coverage_describe(module_outline(subject_module(guest->subject)),
                                                     guest->path, buffer_bytes(&guest->coverage),
                                                     true, &suite->results->notes));
    }
    suite->results->extra = json_pack("{so}", "coverage", modules);
    suite->results->notes.failed |= !suite->results->extra;
}

static bool run_suite(Suite *suite, const char *const *paths, size_t count, Error *error) {
    const proctor_test_options *options = suite->options;
    Pool *pool = &suite->found.pool;
    for (size_t i = 0; i < count; i++)
        if (!discover(&suite->found, paths[i], error)) return false;
    if (options->base &&
        !ratchet_verify_base(folder_exists(paths[0]) ? paths[0] : path_folder(pool, paths[0]),
                             options->base, error))
        return false;
    for (size_t i = 0; options->watch && i < suite->found.folders.count; i++)
        results_watch(suite->results, suite->found.folders.items[i]);
    for (size_t i = 0; options->watch && i < count; i++) results_watch(suite->results, paths[i]);
    if (!(suite->entries = pool_new(pool, Entry, suite->found.files.count)))
        return fail_memory(error);
    parallel_for(suite->found.files.count, processor_count(), read_entry, suite);
    if (!select_entries(suite, error)) return false;
    load_guests(suite);
    if (!run_entries(suite, error) || !check_folders(suite, error)) return false;
    if (options->coverage) report_coverage(suite);
    return true;
}

Results *proctor_test(const char *const *paths, size_t count, const proctor_test_options *options,
                      Error *error) {
    static const char *const here[] = {"."};
    Suite suite = {.options = options,
                   .results = results_new("test", 0, error),
                   .announcer = ANNOUNCER(options->observer)};
    if (!suite.results) return NULL;
    suite.results->list_key = "scenarios";
    bool ran = run_suite(&suite, count ? paths : here, MAX(count, 1), error);
    // A failed pool gives empty paths, so any other error may be only its echo.
    if (suite.found.pool.failed) ran = fail_memory(error);
    for (size_t i = 0; suite.entries && i < suite.found.files.count; i++)
        proctor_report_free(suite.entries[i].report);
    EACH(guest, &suite.guests) subject_free(guest->subject), buffer_free(&guest->coverage);
    free(suite.guests.items);
    free(suite.runnable.items);
    discovered_free(&suite.found);
    return ran ? results_checked(suite.results, error)
               : (proctor_results_free(suite.results), NULL);
}
