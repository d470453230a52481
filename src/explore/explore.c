// The search goes in rounds. A round's trials are chosen first, run on any number of threads, and
// merged in order, so a seed and a count of runs give the same findings on every machine.
#include "base/parallel.h"
#include "explore/players.h"
#include "explore/present.h"
#include "explore/seeds.h"
#include "explore/trial.h"
#include "scenario/announce.h"
#include "scenario/coverage.h"
#include "scenario/waivers.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { ROUND = 48, NEW_ROOM_ODDS = 48, DEEPEST = 20000, MOST_FINDINGS = 64, STATES_PER_TRIAL = 6 };
enum { SHRINK_BUDGET = 12000, SMALL_GAME_SHRINK_BUDGET = 300000 };

typedef struct {
    Verdict verdict;
    Status status;
    uint64_t site;
} Cause;

typedef struct {
    const proctor_explore_options *options;
    Setting setting;
    Knowledge knowledge;
    Corpus corpus;
    Scripts seeds, sources;
    Random random;
    Trial trials[ROUND];
    size_t trial_count;
    atomic_size_t next_trial;
    Explorer *explorers;
    size_t threads;
    VECTOR(Cause) causes;
    Report *waivers;
    Results *results;
    Announcer announcer;
    uint64_t runs;
    Tally tally;
    int64_t game_time, began;
} Search;

static bool should_stop(const Search *search) {
    const proctor_explore_options *options = search->options;
    int64_t limit = options->time ? *options->time : options->runs ? INT64_MAX : MINUTE;
    return (options->should_stop && options->should_stop()) || real_time() - search->began >= limit;
}

static Script *new_room(Search *search) {
    Script *room = script_new();
    if (!room) return NULL;
    room->room.first_seats = 0;
    room->heartbeat = search->setting.game->meta.heartbeat;
    room->room.seed = (int64_t)random_below(&search->random, 1000000);
    room->room.mode =
        random_one_in(&search->random, 6) ? MODE_SOLO : (int64_t)random_below(&search->random, 2);
    room->room.capacity = room->room.mode == MODE_SOLO ? 1 : GAME_MAXIMUM;
    return cast_players(room, random_below(&search->random, CAST_SIZE), CAST_SIZE)
               ? room
               : (proctor_script_free(room), NULL);
}

static bool choose_trial(Search *search, Trial *trial, size_t *next_seed) {
    trial->random = (Random){random_next(&search->random), 0};
    if (*next_seed < search->seeds.count) {
        trial->seed = search->seeds.items[(*next_seed)++];
        trial->room = script_like(trial->seed);
    } else {
        bool afresh = search->setting.blind || random_one_in(&search->random, NEW_ROOM_ODDS);
        if (!afresh && search->runs % 3)
            trial->from = corpus_take_lead(&search->corpus, &trial->lead);
        if (!afresh && !trial->from) trial->from = corpus_choose(&search->corpus, &search->random);
        if (trial->from)
            trial->try = trial->from->tries++;
        else
            trial->room = new_room(search);
        search->runs++;
    }
    if (trial->room) trial->room->room.keep_globals = search->options->keep_globals;
    return trial->from || trial->room;
}

static void run_trials(void *context, size_t thread) {
    Search *search = context;
    for (size_t index;
         (index = search->next_trial++) < search->trial_count && !should_stop(search);)
        trial_run(&search->explorers[thread], &search->trials[index]);
}

// The state that the trial's steps lead on from, made now if it was a new room.
static State *origin_of(Search *search, Trial *trial) {
    State *state = trial->from;
    while (trial->restarted && state->parent) state = state->parent;
    if (state) return state;
    if (!vector_push(&search->corpus.rooms, trial->room)) return NULL;
    State start = {.room = trial->room, .kind = NOVELTY_KINDS};
    trial->room = NULL;
    return trial->from = corpus_add(&search->corpus, start);
}

static NoveltyKind learn(Search *search, const Feature *first, const Feature *end) {
    NoveltyKind best = NOVELTY_KINDS;
    for (const Feature *feature = first; feature < end; feature++)
        if (knowledge_add(&search->knowledge, *feature)) best = MIN(best, feature->kind);
    return best;
}

// New code is always kept; of the rest, only a trial's last few, which are its farthest.
static bool keep_discoveries(Search *search, Trial *trial) {
    State *parent = NULL;
    size_t steps = 0, features = 0;
    EACH(discovery, &trial->discoveries) {
        NoveltyKind kind = learn(search, trial->features.items + features,
                                 trial->features.items + discovery->features);
        bool is_late =
            trial->discoveries.items + trial->discoveries.count - discovery <= STATES_PER_TRIAL;
        features = discovery->features;
        if (discovery->ends_seed) kind = NEW_CODE;
        if (kind == NOVELTY_KINDS || (kind != NEW_CODE && !is_late) || !discovery->live ||
            discovery->depth > DEEPEST || search->setting.blind ||
            !corpus_has_room(&search->corpus, kind))
            continue;
        if (!parent && !(parent = origin_of(search, trial))) return false;
        State state = {parent, parent->room, {0}, discovery->depth, kind, discovery->clues};
        if (discovery->ends_seed) state.keys_owed = KEY_RIGHT;
        Steps between = {trial->steps.items + steps, discovery->steps - steps, 0};
        if (!vector_assign(&state.steps, &between) ||
            !(parent = corpus_add(&search->corpus, state)))
            return false;
        steps = discovery->steps;
    }
    return true;
}

static bool is_news(const Search *search, const Finding *finding) {
    EACH(cause, &search->causes) {
        if (cause->verdict == finding->verdict && cause->site == finding->site &&
            cause->status >= finding->status)
            return false;
    }
    return finding->status && !search->waivers->waivers[finding->verdict] &&
           search->causes.count < MOST_FINDINGS;
}

static bool add_report(Search *search, Report *report, Error *error) {
    Results *results = search->results;
    if (!report_checked(report, error)) return false;
    if (!vector_push(&results->reports, NULL))
        return proctor_report_free(report), fail_memory(error);
    announce_report(&search->announcer, results, results->reports.count - 1, report);
    return true;
}

static bool report_finding_of(Search *search, const Trial *trial, Finding *finding, Error *error) {
    const proctor_explore_options *options = search->options;
    const Game *game = search->setting.game;
    Label stem = label_printf("%s-%08" PRIx32, verdict_slug(finding->verdict).text,
                              (uint32_t)hash_number(finding->site, finding->status));
    Script *script = script_like(trial->from ? trial->from->room : trial->room);
    bool listed =
        script &&
        vector_push(&search->causes, (Cause){finding->verdict, finding->status, finding->site}) &&
        (!trial->from || trial->restarted || state_add_path(trial->from, NULL, &script->steps));
    EACH(step, &trial->steps) listed = listed && vector_push(&script->steps, *step);
    bool small = search->tally.work < (int64_t)search->tally.callbacks * MILLISECOND;
    Presentation how = {
        {game, TIER_TRACED, small ? SMALL_GAME_SHRINK_BUDGET : SHRINK_BUDGET, options->should_stop},
        options->out ? options->out : "proctor-findings",
        stem.text,
        options->record};
    bool presented = listed ? present(how, script, finding, error) : fail_memory(error);
    proctor_script_free(script);
    if (!presented) return false;
    // These would only be found again, and each costs a second room.
    search->setting.verdicts &=
        ~(ONLY(finding->verdict) & (ONLY(VERDICT_HIBERNATION) | ONLY(VERDICT_RECONNECT)));
    if (options->strict) finding->status = PROCTOR_FAIL;
    Report *report = report_new(REPORT_FINDING, stem.text, game->path);
    if (report) report_add(report, finding);
    return add_report(search, report, error);
}

static bool merge(Search *search, Trial *trial, Error *error) {
    if (trial->failed) return fail(error, "%s", trial->error.message);
    tally_add(&search->tally, &trial->tally);
    search->game_time = saturating_add(search->game_time, trial->game_time);
    if (trial->from)
        corpus_keep_fork(&search->corpus, trial->from, trial->fork), trial->fork = NULL;
    for (size_t i = 0; trial->from && i < trial->first_clues.hint_count; i++)
        if (trial->first_clues.hints[i].typed == trial->steps.items[0].input.rune)
            clues_add_hint(&trial->from->wishes, 0, trial->first_clues.hints[i].wanted);
    for (Verdict verdict = 0; verdict < VERDICTS; verdict++)
        if (is_news(search, &trial->findings[verdict]) &&
            !report_finding_of(search, trial, &trial->findings[verdict], error))
            return false;
    return keep_discoveries(search, trial) || fail_memory(error);
}

static Label progress_line(const Search *search) {
    uint64_t rate = (uint64_t)((double)search->tally.callbacks * SECOND /
                               (double)MAX(real_time() - search->began, 1));
    return label_printf("%" PRIu64 " callbacks/s, %zu of %zu edges, %s played, %zu finding%s", rate,
                        search->knowledge.edge_count, search->setting.edge_limit,
                        duration_rounded(search->game_time).text, search->causes.count,
                        plural(search->causes.count));
}

static bool search_on(Search *search, Error *error) {
    const uint64_t *runs = search->options->runs;
    bool going = true;
    for (size_t next_seed = 0;
         going && !should_stop(search) &&
         (!runs || search->runs < *runs || next_seed < search->seeds.count);) {
        for (search->trial_count = 0;
             going && search->trial_count < ROUND &&
             (!runs || search->runs < *runs || next_seed < search->seeds.count);)
            going = choose_trial(search, &search->trials[search->trial_count++], &next_seed) ||
                    fail_memory(error);
        search->next_trial = 0;
        if (going) parallel_for(search->threads, search->threads, run_trials, search);
        for (size_t i = 0; i < search->trial_count; i++)
            going = going && merge(search, &search->trials[i], error);
        for (size_t i = 0; i < search->trial_count; i++) trial_clear(&search->trials[i]);
        announce_progress(&search->announcer, "exploring: %s", progress_line(search).text);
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
        if (!(search->setting.fresh = checkpoint_of_fresh(instance))) fail_memory(error);
    }
    runner_free(runner);
    proctor_script_free(script);
    return search->setting.fresh;
}

static void summarise(Search *search) {
    Results *results = search->results;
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
                  (json_int_t)(real_time() - search->began), "game_time_ns",
                  (json_int_t)search->game_time, "edges", (json_int_t)search->knowledge.edge_count,
                  "total_edges", (json_int_t)search->setting.edge_limit, "coverage", coverage);
    results->notes.failed |= reached.failed || !results->extra;
    buffer_free(&reached);
}

static bool explore(Search *search, Error *error) {
    const Game *game = search->setting.game;
    const proctor_explore_options *options = search->options;
    if (!game_is_playable(game)) return add_report(search, proctor_inspect(game, error), error);
    search->threads = MIN(options->jobs ? options->jobs : processor_count(), ROUND);
    search->explorers = calloc(search->threads, sizeof(Explorer));
    search->waivers = report_new(REPORT_CHECK, "", "");
    if (!search->explorers || !search->waivers) return fail_memory(error);
    for (size_t i = 0; i < search->threads; i++) search->explorers[i].setting = &search->setting;
    if (!waivers_read(search->waivers, game->folder, error) || !measure_module(search, error) ||
        !seeds_load(game, options->corpus, &search->seeds, &search->sources,
                    &search->results->notes, error))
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
    search->results = results;
    search->announcer = (Announcer)ANNOUNCER(options->observer);
    search->random.seed =
        hash_number((uint64_t)options->seed, options->shard ? options->shard - 1 : 0);
    search->setting =
        (Setting){game, &search->knowledge, .blind = options->blind,
                  .verdicts = GAME_VERDICTS & ~(ONLY(VERDICT_REPLAY) | ONLY(VERDICT_METADATA) |
                                                ONLY(VERDICT_WIRE_REVISION))};
    bool explored = explore(search, error);
    for (size_t i = 0; search->explorers && i < search->threads; i++)
        explorer_free(&search->explorers[i]);
    free(search->explorers);
    corpus_free(&search->corpus);
    scripts_free(&search->seeds);
    scripts_free(&search->sources);
    checkpoint_free((Checkpoint *)search->setting.fresh);
    proctor_report_free(search->waivers);
    free(search->causes.items);
    free(search);
    return explored ? results_checked(results, error) : (proctor_results_free(results), NULL);
}
