// The search goes in rounds. A round's trials are chosen first, run on any number of threads, and
// merged in order, so a seed and a count of runs give the same findings on every machine.
#include "base/parallel.h"
#include "explore/discoveries.h"
#include "explore/findings.h"
#include "explore/seeds.h"
#include "explore/tactics.h"
#include "scenario/coverage.h"
#include "scenario/waivers.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

// Early rounds are short, since that is when each one teaches the most.
enum { FIRST_ROUND = 8, ROUND = 64, RUNS_PER_PLACE = 128 };

typedef struct {
    const proctor_explore_options *options;
    Setting setting;
    Knowledge knowledge;
    Corpus corpus;
    Tactician tactician;
    size_t next_seed;
    Scripts seeds, sources;
    Random random;
    Trial trials[ROUND];
    size_t trial_count;
    atomic_size_t next_trial;
    Explorer *explorers;
    size_t threads;
    Findings findings;
    uint64_t runs;
    Tally tally;
    int64_t game_time, began;
} Search;

static bool should_stop(const Search *search) {
    const proctor_explore_options *options = search->options;
    int64_t limit = options->time ? *options->time : options->runs ? INT64_MAX : MINUTE;
    return (options->should_stop && options->should_stop()) || real_time() - search->began >= limit;
}

static bool has_trials_left(const Search *search) {
    const uint64_t *runs = search->options->runs;
    return !runs || search->runs < *runs || search->next_seed < search->seeds.count;
}

static bool choose_trial(Search *search, Trial *trial) {
    trial->random = (Random){random_next(&search->random), 0};
    trial->detour = SIZE_MAX;
    trial->is_seed = search->next_seed < search->seeds.count;
    if (trial->is_seed) {
        const Script *seed = search->seeds.items[search->next_seed++];
        if (!(trial->room = script_like(seed)) || !vector_assign(&trial->opening, &seed->steps))
            return false;
    } else {
        search->runs++;
        if (!tactics_choose(&search->tactician, &search->setting, trial)) return false;
    }
    if (trial->room) trial->room->room.keep_globals = search->options->keep_globals;
    return true;
}

static void run_trials(void *context, size_t thread) {
    Search *search = context;
    for (size_t index;
         (index = search->next_trial++) < search->trial_count && !should_stop(search);)
        trial_run(&search->explorers[thread], &search->trials[index]);
}

static bool merge(Search *search, Trial *trial, Error *error) {
    if (trial->failed) return fail(error, "%s", trial->error.message);
    tally_add(&search->tally, &trial->tally);
    search->game_time = saturating_add(search->game_time, trial->game_time);
    if (!findings_take(&search->findings, &search->setting, &search->tally, trial, error))
        return false;
    size_t known = search->knowledge.edge_count;
    if (!discoveries_keep(&search->corpus, &search->knowledge, trial)) return fail_memory(error);
    if (!trial->is_seed)
        tactics_learn(&search->tactician, trial, search->knowledge.edge_count > known);
    return true;
}

static int64_t time_searching(const Search *search) {
    return MAX(real_time() - search->began - search->findings.shrinking, 1);
}

static Label progress_line(const Search *search) {
    uint64_t rate =
        (uint64_t)((double)search->tally.callbacks * SECOND / (double)time_searching(search));
    return label_printf("%" PRIu64 " callbacks/s, %zu of %zu edges, %s played, %zu finding%s", rate,
                        search->knowledge.edge_count, search->setting.edge_limit,
                        duration_rounded(search->game_time).text, search->findings.causes.count,
                        plural(search->findings.causes.count));
}

static bool search_on(Search *search, Error *error) {
    bool going = true;
    while (going && !should_stop(search) && has_trials_left(search)) {
        size_t size = MIN(FIRST_ROUND + search->runs / RUNS_PER_PLACE, ROUND);
        for (search->trial_count = 0;
             going && search->trial_count < size && has_trials_left(search);)
            going =
                choose_trial(search, &search->trials[search->trial_count++]) || fail_memory(error);
        search->next_trial = 0;
        if (going) parallel_for(search->threads, search->threads, run_trials, search);
        for (size_t i = 0; i < search->trial_count; i++)
            going = going && merge(search, &search->trials[i], error);
        for (size_t i = 0; i < search->trial_count; i++) trial_clear(&search->trials[i]);
        corpus_trim_forks(&search->corpus);
        announce_progress(&search->findings.announcer, "exploring: %s", progress_line(search).text);
    }
    return going;
}

static bool measure_module(Search *search, Error *error) {
    Script *script = script_new();
    Runner *runner = script ? runner_new((Subject){search->setting.game, NULL}, script,
                                         (RunOptions){.tier = TIER_TRACED}, error)
                            : (fail_memory(error), NULL);
    if (runner) {
        Instance *instance = runner_room(runner)->sandbox.instance;
        search->setting.edge_limit =
            MIN((size_t)instance_added_global(instance, GLOBAL_EDGES), TRACE_EDGES);
        search->setting.site_limit =
            MIN((size_t)instance_added_global(instance, GLOBAL_SITES), TRACE_SITES);
        if (!(search->corpus.lineage = lineage_new(instance))) fail_memory(error);
    }
    runner_free(runner);
    proctor_script_free(script);
    return search->corpus.lineage;
}

static void summarise(Search *search) {
    Results *results = search->findings.results;
    Buffer reached = {0};
    for (size_t i = 0; i < search->threads; i++)
        coverage_merge(&reached, buffer_bytes(&search->explorers[i].functions));
    buffer_printf(&results->notes, "explored %" PRIu64 " runs in %s: %s\n", search->runs,
                  duration_rounded(real_time() - search->began).text, progress_line(search).text);
    json_t *coverage = coverage_describe(module_outline(search->setting.game->module),
                                         search->setting.game->meta.slug, buffer_bytes(&reached),
                                         search->options->coverage, &results->notes);
    results->extra =
        json_pack("{sI sI sI sI sI sI so}", "runs", (json_int_t)search->runs, "callbacks",
                  (json_int_t)search->tally.callbacks, "search_ns",
                  (json_int_t)time_searching(search), "game_time_ns", (json_int_t)search->game_time,
                  "edges", (json_int_t)search->knowledge.edge_count, "total_edges",
                  (json_int_t)search->setting.edge_limit, "coverage", coverage);
    results->notes.failed |= reached.failed || !results->extra;
    buffer_free(&reached);
}

static bool explore(Search *search, Error *error) {
    const Game *game = search->setting.game;
    const proctor_explore_options *options = search->options;
    if (!game_is_playable(game))
        return findings_add_report(&search->findings, proctor_inspect(game, error), error);
    search->threads = MIN(options->jobs ? options->jobs : processor_count(), ROUND);
    search->explorers = calloc(search->threads, sizeof(Explorer));
    search->findings.waivers = report_new(REPORT_CHECK, "", "");
    if (!search->explorers || !search->findings.waivers) return fail_memory(error);
    for (size_t i = 0; i < search->threads; i++) search->explorers[i].setting = &search->setting;
    if (!waivers_read(search->findings.waivers, game->folder, error) ||
        !measure_module(search, error) ||
        !seeds_load(game, options->corpus, &search->seeds, &search->sources,
                    &search->findings.results->notes, error))
        return false;
    search->began = real_time();
    if (!search_on(search, error)) return false;
    summarise(search);
    return !options->corpus || corpus_save(&search->corpus, options->corpus, error);
}

Results *proctor_explore(const Game *game, const proctor_explore_options *options, Error *error) {
    Results *results = results_new("explore", 0, error);
    Search *search = results ? calloc(1, sizeof *search) : NULL;
    if (!search) return proctor_results_free(results), fail_memory(error), NULL;
    results->list_key = "findings";
    results->uncounted = true;
    search->options = options;
    search->findings = (Findings){options, results, ANNOUNCER(options->observer)};
    search->random.seed =
        hash_number((uint64_t)options->seed, options->shard ? options->shard - 1 : 0);
    search->setting =
        (Setting){game, &search->knowledge, &search->corpus, .blind = options->blind,
                  .verdicts = GAME_VERDICTS & ~(ONLY(VERDICT_REPLAY) | ONLY(VERDICT_METADATA) |
                                                ONLY(VERDICT_WIRE_REVISION))};
    bool explored = explore(search, error);
    for (size_t i = 0; search->explorers && i < search->threads; i++)
        explorer_free(&search->explorers[i]);
    free(search->explorers);
    corpus_free(&search->corpus);
    scripts_free(&search->seeds);
    scripts_free(&search->sources);
    proctor_report_free(search->findings.waivers);
    free(search->findings.causes.items);
    free(search);
    return explored ? results_checked(results, error) : (proctor_results_free(results), NULL);
}
