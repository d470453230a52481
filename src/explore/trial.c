#include "explore/trial.h"

#include "explore/moves.h"
#include "explore/players.h"
#include "scenario/coverage.h"

#include <stdlib.h>

#define TRIAL_WORK_LIMIT (20 * SECOND)
enum { WORTH_A_FORK = 6 }; // callbacks replayed

static void drop_rewinder(Explorer *explorer) {
    spares_free(&explorer->spares);
    runner_free(explorer->rewinder);
    explorer->rewinder = NULL;
}

bool explorer_can_go_on(const Explorer *explorer) {
    return !explorer->trial->failed && !explorer->runner->stopped &&
           !runner_is_over(explorer->runner);
}

static size_t memory_size(const Explorer *explorer) {
    return instance_memory(runner_room(explorer->runner)->sandbox.instance, MEMORY_GUEST).size;
}

bool explorer_affords_copy(Explorer *explorer, uint64_t odds) {
    return random_one_in(&explorer->trial->random,
                         odds * MAX(memory_size(explorer) / (2 * MIB), 1));
}

static Fork *take_fork(Explorer *explorer) {
    Fork *fork =
        corpus_take_fork(explorer->setting->corpus, explorer->runner, explorer->latest_fork);
    if (fork) explorer->latest_fork = fork;
    return fork;
}

static void note_discovery(Explorer *explorer, bool has_new_code, bool ends_seed) {
    Trial *trial = explorer->trial;
    const Watcher *watcher = &explorer->watcher;
    Discovery discovery = {.steps = trial->steps.count,
                           .features = watcher->count,
                           .depth = explorer->depth,
                           .members = runner_room(explorer->runner)->state.members.count,
                           .clues = watcher->clues,
                           .live = explorer_can_go_on(explorer) && !explorer->setting->blind,
                           .ends_seed = ends_seed};
    if (!vector_push(&trial->discoveries, discovery))
        trial->failed = !fail_memory(&trial->error);
    else if (has_new_code && discovery.live)
        trial->discoveries.items[trial->discoveries.count - 1].fork = take_fork(explorer);
}

void explorer_step(Explorer *explorer, Step step) {
    Runner *runner = explorer->runner;
    Watcher *watcher = &explorer->watcher;
    Trial *trial = explorer->trial;
    if (!explorer_can_go_on(explorer) || !room_allows(runner_room(runner), &step)) return;
    step.line = 0;
    if (!vector_push(&trial->steps, step)) trial->failed = !fail_memory(&trial->error);
    if (step.kind == STEP_HIBERNATE) coverage_collect(&explorer->functions, explorer->runner);
    bool comparisons =
        !explorer->setting->blind && (step.kind != STEP_ADVANCE || explorer->compares_waits);
    size_t features = watcher->count, edges = watcher->new_edges;
    watcher_before(watcher, runner_trace(runner), comparisons);
    runner_step(runner, &step);
    explorer->depth += (int64_t)runner->recent.callbacks;
    // A fork holds no controls, so the search cannot come back to what follows.
    watcher->muted |= step.kind == STEP_HIBERNATE || runner_has_controls(runner) || runner->broken;
    watcher_after(watcher, watcher->muted ? NULL : runner_trace(runner), &step, comparisons);
    if (trial->steps.count == 1 && step.input.rune && !watcher->muted)
        trial->first_clues = watcher->clues;
    if (watcher->new_edges > edges && !explorer->setting->blind)
        explorer->last_news = runner->total.callbacks;
    if (watcher->count > features) note_discovery(explorer, watcher->new_edges > edges, false);
}

static RunOptions options_for(Explorer *explorer) {
    return (RunOptions){.verdicts = explorer->setting->verdicts & ~ONLY(VERDICT_RECONNECT),
                        .tier = TIER_TRACED,
                        .listener = {watcher_read, &explorer->watcher}};
}

static bool start_room(Explorer *explorer, const Script *room) {
    explorer->runner = runner_new((Subject){explorer->setting->game, NULL}, room,
                                  options_for(explorer), &explorer->trial->error);
    if (explorer->runner) runner_start(explorer->runner);
    return explorer->runner;
}

// Goes back to the nearest fork and replays from there.
static bool go_to(Explorer *explorer, const State *state) {
    Trial *trial = explorer->trial;
    const State *base = state;
    while (base && !base->fork) base = base->parent;
    explorer->watcher.muted = true;
    if (base) explorer->runner = explorer->rewinder;
    if (!explorer->runner && !start_room(explorer, state->room)) return false;
    if (base) explorer->rewinder = explorer->runner;
    Runner *runner = explorer->runner;
    runner->options = options_for(explorer);
    if (base && !fork_rewind(base->fork, runner, &explorer->spares, &trial->error)) return false;
    explorer->latest_fork = base ? base->fork : NULL;
    if (base == state) return true;
    Steps path = {0};
    bool listed = state_add_path(state, base, &path);
    EACH(step, &path) runner_step(runner, step);
    free(path.items);
    // What was found on the way was found when the state was.
    runner_settle(runner);
    for (Verdict verdict = 0; verdict < VERDICTS; verdict++)
        finding_clear(&runner->findings[verdict]);
    if (listed && (!base || state->depth - base->depth >= WORTH_A_FORK))
        trial->fork = take_fork(explorer);
    return listed || fail_memory(&trial->error);
}

static void play(Explorer *explorer, Trial *trial) {
    static const State start;
    const State *origin = trial->from ? trial->from : &start;
    Runner *runner = explorer->runner;
    int64_t began = runner_now(runner);
    watcher_reset(&explorer->watcher, runner_trace(runner), &origin->clues);
    explorer->depth = origin->depth;
    explorer->compares_waits = random_one_in(&trial->random, 3);
    explorer->stride = 0;
    runner->total = (Tally){0};
    runner->options.work_limit = TRIAL_WORK_LIMIT;
    if (explorer_affords_copy(explorer, 16) && !trial->is_seed)
        runner->options.verdicts = explorer->setting->verdicts;
    for (size_t i = 0; i < trial->opening.count; i++) {
        if (i == trial->detour) play_nudge(explorer);
        explorer_step(explorer, trial->opening.items[i]);
    }
    explorer->last_news = runner->total.callbacks;
    if (trial->play) trial->play(explorer);
    if (trial->is_seed && trial->steps.count && !explorer->watcher.muted)
        note_discovery(explorer, true, true);
    trial->game_time = runner_now(runner) - began;
}

static bool keep_sightings(Trial *trial, const Watcher *watcher) {
    for (uint32_t edge = 0; edge < watcher->edge_limit; edge++)
        if (watcher->reached[edge] && !vector_push(&trial->edges, edge)) return false;
    if (!vector_reserve(&trial->features, watcher->count)) return false;
    bytes_copy(trial->features.items,
               bytes_at(watcher->features, watcher->count * sizeof(Feature)));
    return true;
}

static void conclude(Explorer *explorer, Trial *trial) {
    Runner *runner = explorer->runner;
    // A runner that broke in the middle of a hibernation has no instance to look at.
    if (runner->broken) {
        trial->failed = !fail(&trial->error, "%s", runner->error.message);
        return;
    }
    runner_settle(runner);
    for (Verdict verdict = 0; verdict < VERDICTS; verdict++)
        if (runner->findings[verdict].status)
            finding_keep_worse(&trial->findings[verdict], &runner->findings[verdict]);
    trial->tally = runner->total;
    trial->memory_size = memory_size(explorer);
    if (!keep_sightings(trial, &explorer->watcher)) trial->failed = !fail_memory(&trial->error);
    coverage_collect(&explorer->functions, explorer->runner);
}

void trial_run(Explorer *explorer, Trial *trial) {
    Watcher *watcher = &explorer->watcher;
    explorer->trial = trial;
    watcher->knowledge = explorer->setting->knowledge;
    watcher->edge_limit = explorer->setting->edge_limit;
    watcher->site_limit = explorer->setting->site_limit;
    explorer->latest_fork = NULL;
    trial->failed =
        trial->from ? !go_to(explorer, trial->from) : !start_room(explorer, trial->room);
    if (!trial->failed) play(explorer, trial);
    if (!trial->failed) conclude(explorer, trial);
    Runner *runner = explorer->runner;
    explorer->runner = NULL;
    if (runner != explorer->rewinder) runner_free(runner);
    // After a failed restore the guest is in another lane, which the spares know nothing of.
    else if (runner && runner_room(runner)->variant.never_restored)
        drop_rewinder(explorer);
}

void trial_clear(Trial *trial) {
    proctor_script_free(trial->room);
    fork_free(trial->fork);
    free(trial->steps.items);
    free(trial->features.items);
    free(trial->opening.items);
    free(trial->edges.items);
    EACH(discovery, &trial->discoveries) fork_free(discovery->fork);
    free(trial->discoveries.items);
    for (Verdict verdict = 0; verdict < VERDICTS; verdict++)
        if (trial->findings[verdict].status) finding_clear(&trial->findings[verdict]);
    memset(trial, 0, offsetof(Trial, findings));
}

void explorer_free(Explorer *explorer) {
    drop_rewinder(explorer);
    buffer_free(&explorer->functions);
}
