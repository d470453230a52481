#include "explore/trial.h"

#include "explore/players.h"
#include "scenario/coverage.h"

#include <stdlib.h>

#define TRIAL_WORK_LIMIT (20 * SECOND)
enum { DEEPEST_REPAIR = 1000, REPAIR_REACH = 64 };

static bool has_controls(const Runner *runner) {
    return runner->lanes[ROLE_UNINTERRUPTED] || runner->lanes[ROLE_OLD_TOKENS];
}

static void harvest_functions(Explorer *explorer) {
    const Trace *trace = explorer->runner ? runner_trace(explorer->runner) : NULL;
    if (trace)
        coverage_merge(&explorer->functions,
                       bytes_at(trace->functions,
                                module_outline(explorer->setting->game->module)->functions.count));
}

static void drop_runner(Explorer *explorer) {
    spares_free(&explorer->spares);
    runner_free(explorer->runner);
    explorer->runner = NULL;
}

bool explorer_can_go_on(const Explorer *explorer) {
    return !explorer->trial->failed && !explorer->runner->stopped &&
           !runner_is_over(explorer->runner);
}

static void note_discovery(Explorer *explorer, bool ends_seed) {
    Trial *trial = explorer->trial;
    const Watcher *watcher = &explorer->watcher;
    Discovery discovery = {
        trial->steps.count,           watcher->count, explorer->depth, watcher->clues,
        explorer_can_go_on(explorer), ends_seed};
    if (!vector_push(&trial->discoveries, discovery)) trial->failed = !fail_memory(&trial->error);
}

void explorer_step(Explorer *explorer, Step step) {
    Runner *runner = explorer->runner;
    Watcher *watcher = &explorer->watcher;
    Trial *trial = explorer->trial;
    if (!explorer_can_go_on(explorer) || !room_allows(runner_room(runner), &step)) return;
    step.line = 0;
    if (!vector_push(&trial->steps, step)) trial->failed = !fail_memory(&trial->error);
    if (step.kind == STEP_HIBERNATE) harvest_functions(explorer);
    bool comparisons =
        !explorer->setting->blind && (step.kind != STEP_ADVANCE || explorer->compares_waits);
    size_t features = watcher->count;
    watcher_before(watcher, runner_trace(runner), comparisons);
    runner_step(runner, &step);
    explorer->depth += (int64_t)runner->recent.callbacks;
    // A fork holds no controls, so the search cannot come back to what follows.
    watcher->muted |= step.kind == STEP_HIBERNATE || has_controls(runner) || runner->broken;
    watcher_after(watcher, watcher->muted ? NULL : runner_trace(runner), &step, comparisons);
    if (trial->steps.count == 1 && step.input.rune && !trial->restarted && !watcher->muted)
        trial->first_clues = watcher->clues;
    if (watcher->count > features) note_discovery(explorer, false);
}

static RunOptions options_for(Explorer *explorer) {
    return (RunOptions){.verdicts = explorer->setting->verdicts & ~ONLY(VERDICT_RECONNECT),
                        .tier = TIER_TRACED,
                        .listener = {watcher_read, &explorer->watcher}};
}

static bool start_room(Explorer *explorer, const Script *room) {
    drop_runner(explorer);
    explorer->runner = runner_new((Subject){explorer->setting->game, NULL}, room,
                                  options_for(explorer), &explorer->trial->error);
    if (explorer->runner) runner_start(explorer->runner);
    return explorer->runner;
}

// Goes back to the nearest fork and replays from there.
static bool go_to(Explorer *explorer, const State *state) {
    Trial *trial = explorer->trial;
    const Checkpoint *fresh = explorer->setting->fresh;
    const State *base = state;
    while (base && !base->fork) base = base->parent;
    explorer->watcher.muted = true;
    if ((!base || !explorer->runner) && !start_room(explorer, state->room)) return false;
    Runner *runner = explorer->runner;
    runner->options = options_for(explorer);
    if (base && !fork_rewind(base->fork, runner, &explorer->spares, fresh, &trial->error))
        return false;
    if (base == state) return true;
    Steps path = {0};
    bool listed = state_add_path(state, base, &path);
    EACH(step, &path) runner_step(runner, step);
    free(path.items);
    // What was found on the way was found when the state was.
    runner_settle(runner);
    for (Verdict verdict = 0; verdict < VERDICTS; verdict++)
        finding_clear(&runner->findings[verdict]);
    return (listed && (trial->fork = fork_take(runner, base ? base->fork : NULL, fresh))) ||
           fail_memory(&trial->error);
}

// The game compared something typed earlier with another rune: type that one there instead.
static bool repair_path(Trial *trial, Steps *path) {
    Hint hint = trial->lead.hint;
    if (trial->lead.kind != LEAD_REPAIR || trial->from->depth > DEEPEST_REPAIR ||
        !state_add_path(trial->from, NULL, path) || !path->count)
        return false;
    size_t last = path->count - 1;
    if (!hint.typed)
        return vector_open(path, last) && (path->items[last].input = rune_input(hint.wanted), true);
    Step *chosen = NULL;
    size_t seen = 0;
    for (size_t i = path->count - MIN(path->count, REPAIR_REACH); i < path->count; i++)
        if (path->items[i].kind == STEP_INPUT && path->items[i].input.rune == hint.typed &&
            random_one_in(&trial->random, ++seen))
            chosen = &path->items[i];
    if (chosen) chosen->input = rune_input(hint.wanted);
    return chosen;
}

static void play(Explorer *explorer, Trial *trial) {
    static const Clues no_clues;
    Steps repaired = {0};
    const State *origin = trial->from;
    trial->restarted = origin && repair_path(trial, &repaired);
    if (!trial->restarted) repaired.count = 0;
    bool from_start = !origin || trial->restarted;
    while (trial->restarted && origin->parent) origin = origin->parent;
    trial->failed = origin ? !go_to(explorer, origin) : !start_room(explorer, trial->room);
    if (trial->restarted) fork_free(trial->fork), trial->fork = NULL;
    if (!trial->failed) {
        Runner *runner = explorer->runner;
        int64_t began = runner_now(runner);
        watcher_reset(&explorer->watcher, from_start ? &no_clues : &origin->clues);
        explorer->depth = from_start ? 0 : origin->depth;
        explorer->compares_waits = random_one_in(&trial->random, 3);
        runner->total = (Tally){0};
        runner->options.work_limit = TRIAL_WORK_LIMIT;
        if (random_one_in(&trial->random, 16) && !trial->seed)
            runner->options.verdicts = explorer->setting->verdicts;
        const Steps *given = trial->seed ? &trial->seed->steps : &repaired;
        EACH(step, given) explorer_step(explorer, *step);
        if (!given->count) play_on(explorer);
        if (trial->seed && given->count && !explorer->watcher.muted) note_discovery(explorer, true);
        trial->game_time = runner_now(runner) - began;
    }
    free(repaired.items);
}

void trial_run(Explorer *explorer, Trial *trial) {
    Watcher *watcher = &explorer->watcher;
    explorer->trial = trial;
    watcher->knowledge = explorer->setting->knowledge;
    watcher->edge_limit = explorer->setting->edge_limit;
    watcher->site_limit = explorer->setting->site_limit;
    play(explorer, trial);
    if (trial->failed) return;
    Runner *runner = explorer->runner;
    runner_settle(runner);
    for (Verdict verdict = 0; verdict < VERDICTS; verdict++)
        if (runner->findings[verdict].status)
            finding_keep_worse(&trial->findings[verdict], &runner->findings[verdict]);
    trial->tally = runner->total;
    if (runner->broken) trial->failed = !fail(&trial->error, "%s", runner->error.message);
    if (!vector_reserve(&trial->features, watcher->count))
        trial->failed = !fail_memory(&trial->error);
    else
        bytes_copy(trial->features.items,
                   bytes_at(watcher->features, watcher->count * sizeof(Feature)));
    harvest_functions(explorer);
    // After a failed restore the guest is in another lane, which the spare instances know nothing
    // of.
    if (runner_room(runner)->variant.never_restored) drop_runner(explorer);
}

void trial_clear(Trial *trial) {
    proctor_script_free(trial->room);
    fork_free(trial->fork);
    free(trial->steps.items);
    free(trial->features.items);
    free(trial->discoveries.items);
    for (Verdict verdict = 0; verdict < VERDICTS; verdict++)
        if (trial->findings[verdict].status) finding_clear(&trial->findings[verdict]);
    memset(trial, 0, offsetof(Trial, findings));
    trial->tally = (Tally){0};
    trial->game_time = trial->failed = 0;
}

void explorer_free(Explorer *explorer) {
    drop_runner(explorer);
    buffer_free(&explorer->functions);
}
