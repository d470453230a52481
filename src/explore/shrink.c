#include "explore/shrink.h"

#include <stdlib.h>

// A fresh instance costs about as much as this many callbacks.
enum {
    ATTEMPT_COST = 40,
    MOST_STEPS_PAIRED = 128,
    MOST_SEATS_MERGED = 8,
    WORK_PER_CALLBACK = 2 * MILLISECOND
};

typedef struct {
    Shrinking job;
    Script *script;
    Finding *finding;
    Steps best; // while `script->steps` holds a candidate
    bool failed;
} Shrinker;

RunOptions options_to_reproduce(Verdict verdict, Tier tier) {
    VerdictSet costly = ONLY(VERDICT_REPLAY) | ONLY(VERDICT_RECONNECT);
    return (RunOptions){.verdicts = (ALL_VERDICTS & ~costly) | ONLY(verdict), .tier = tier};
}

static bool is_like(const Finding *finding, const Finding *target) {
    return finding->status >= target->status && finding->site == target->site;
}

bool reproduces(Shrinking *job, const Script *script, const Finding *target, Finding *found) {
    Runner *runner = runner_new((Subject){job->game, NULL}, script,
                                options_to_reproduce(target->verdict, job->tier), NULL);
    job->budget -= ATTEMPT_COST;
    if (!runner) return false;
    Finding *seen = &runner->findings[target->verdict];
    runner_start(runner);
    runner_settle(runner);
    for (size_t i = 0;
         i < script->steps.count && seen->status < target->status && !runner_is_over(runner); i++) {
        runner_step(runner, &script->steps.items[i]);
        runner_settle(runner);
    }
    bool same =
        is_like(seen, target) && !runner->broken && !runner->findings[FAILURE_EXPECT].status;
    if (same) finding_clear(found), finding_keep_worse(found, seen);
    job->budget -= MAX((int64_t)runner->total.callbacks, runner->total.work / WORK_PER_CALLBACK);
    runner_free(runner);
    return same;
}

static void count_seats(Script *script) {
    script->room.seats_used =
        (int)MAX(script->room.first_seats, seats_joined(script->steps.items, script->steps.count));
}

static void restore(Shrinker *shrinker) {
    shrinker->failed =
        shrinker->failed || !vector_assign(&shrinker->script->steps, &shrinker->best);
    count_seats(shrinker->script);
}

// Drops all that came after the finding.
static void accept(Shrinker *shrinker) {
    const Script *script = shrinker->script;
    const Finding *finding = shrinker->finding;
    shrinker->failed |= !vector_assign(&shrinker->best, &script->steps);
    shrinker->best.count = MIN(shrinker->best.count, (size_t)(finding->step + 1));
    Step *last = shrinker->best.count ? &shrinker->best.items[shrinker->best.count - 1] : NULL;
    if (last && last->kind == STEP_ADVANCE && finding->offset)
        last->amount =
            MIN(last->amount, MAX(finding->offset / script->heartbeat, 1) * script->heartbeat);
}

static bool can_go_on(const Shrinker *shrinker) {
    return shrinker->job.budget > 0 && !shrinker->failed &&
           !(shrinker->job.should_stop && shrinker->job.should_stop());
}

// Tries the candidate, and leaves the best steps in its place either way.
static bool attempt(Shrinker *shrinker) {
    Script *script = shrinker->script;
    Finding found = {0};
    count_seats(script);
    bool better =
        can_go_on(shrinker) && reproduces(&shrinker->job, script, shrinker->finding, &found);
    if (better) {
        found.plan = shrinker->finding->plan;
        finding_clear(shrinker->finding);
        *shrinker->finding = found;
        accept(shrinker);
    }
    restore(shrinker);
    return better;
}

static void cut(Steps *steps, size_t first, size_t count) {
    memmove(steps->items + first, steps->items + first + count,
            (steps->count - first - count) * sizeof(Step));
    steps->count -= count;
}

static bool drop_where(Shrinker *shrinker, bool (*unwanted)(const Step *, int64_t), int64_t value) {
    Steps *steps = &shrinker->script->steps;
    size_t kept = 0, count = steps->count;
    for (size_t i = 0; i < count; i++)
        if (i + 1 == count || !unwanted(&steps->items[i], value))
            steps->items[kept++] = steps->items[i];
    steps->count = kept;
    return kept < count && attempt(shrinker);
}

static bool is_of_kind(const Step *step, int64_t kind) { return step->kind == kind; }
static bool is_of_seat(const Step *step, int64_t seat) { return step->seat == seat; }

static bool drop_kinds_and_seats(Shrinker *shrinker) {
    static const StepKind kinds[] = {STEP_INPUT, STEP_ADVANCE, STEP_HIBERNATE, STEP_JUMP,
                                     STEP_STORE};
    bool dropped = false;
    for (size_t i = 0; i < COUNT(kinds); i++) dropped |= drop_where(shrinker, is_of_kind, kinds[i]);
    for (int seat = shrinker->script->room.seats_used; seat-- && can_go_on(shrinker);)
        dropped |= drop_where(shrinker, is_of_seat, seat);
    return dropped;
}

static bool is_of_key(const Step *step, int64_t key) {
    return step->kind == STEP_INPUT && step->input.kind == INPUT_KEY && step->input.key == key;
}

// Most keys do not matter at all, and each attempt on a long script is dear.
static void drop_common_keys(Shrinker *shrinker) {
    const Steps *steps = &shrinker->script->steps;
    for (int key = 1; key <= KEY_RIGHT; key++) {
        size_t count = 0;
        EACH(step, steps) count += is_of_key(step, key);
        if (count > MAX(steps->count / 16, 3)) drop_where(shrinker, is_of_key, key);
    }
}

// Seats that take over from each other cannot be dropped one by one.
static bool play_alone(Shrinker *shrinker) {
    Steps *steps = &shrinker->script->steps;
    if (steps->count < 2 || steps->items[0].kind != STEP_JOIN) return false;
    size_t kept = 1, count = steps->count;
    for (size_t i = 1; i < count; i++) {
        Step step = steps->items[i];
        if (step.seat != UNSET) step.seat = steps->items[0].seat;
        if (step.kind != STEP_JOIN && (step.kind != STEP_LEAVE || i + 1 == count))
            steps->items[kept++] = step;
    }
    steps->count = kept;
    bool dropped = kept < count && attempt(shrinker);
    restore(shrinker);
    return dropped;
}

// Where only the time played matters, one wait before the last step will do for all.
static bool gather_waits(Shrinker *shrinker) {
    Steps *steps = &shrinker->script->steps;
    Step wait = step_of(STEP_ADVANCE, 0);
    size_t kept = 0, count = steps->count;
    for (size_t i = 0; i + 1 < count; i++)
        if (steps->items[i].kind == STEP_ADVANCE)
            wait.amount += steps->items[i].amount;
        else
            steps->items[kept++] = steps->items[i];
    if (kept + 2 >= count) return restore(shrinker), false;
    steps->items[kept] = wait;
    steps->items[kept + 1] = steps->items[count - 1];
    steps->count = kept + 2;
    return attempt(shrinker);
}

// Has the lowest seat make another's inputs, so that the other can go.
static bool merge_seats(Shrinker *shrinker) {
    Steps *steps = &shrinker->script->steps;
    bool merged = false;
    for (int seat = MIN(shrinker->script->room.seats_used, MOST_SEATS_MERGED);
         seat-- && can_go_on(shrinker);) {
        int64_t first = steps->count ? steps->items[0].seat : UNSET;
        if (first == UNSET || first == seat) continue;
        EACH(step, steps) {
            if (step->kind == STEP_INPUT && step->seat == seat) step->seat = first;
        }
        merged |= drop_where(shrinker, is_of_seat, seat);
        restore(shrinker);
    }
    return merged;
}

// Even beats can be joined into one step, which jumps cannot.
static bool even_out_jumps(Shrinker *shrinker) {
    bool changed = false;
    EACH(step, &shrinker->script->steps) {
        if (step->kind == STEP_JUMP || step->kind == STEP_WAKE)
            *step = step_of(STEP_ADVANCE, shrinker->script->heartbeat), changed = true;
    }
    return changed && attempt(shrinker);
}

// A game that goes by the clock alone takes one long jump as it does several short ones.
static bool join_jumps(Shrinker *shrinker) {
    Steps *steps = &shrinker->script->steps;
    bool joined = false;
    for (size_t first = 0; first + 2 < steps->count && can_go_on(shrinker); first++) {
        size_t end = first;
        int64_t total = 0;
        while (end < steps->count && steps->items[end].kind == STEP_JUMP)
            total += steps->items[end++].amount;
        if (end - first < 2 || total > LONGEST_LIMIT) continue;
        steps->items[first].amount = total;
        cut(steps, first + 1, end - first - 1);
        if (attempt(shrinker))
            joined = true;
        else
            first = end;
    }
    return joined;
}

static bool drop_runs(Shrinker *shrinker) {
    Steps *steps = &shrinker->script->steps;
    bool dropped = false;
    for (size_t size = MAX(steps->count / 2, 1); size; size /= 2) {
        for (size_t end = steps->count; end && can_go_on(shrinker);) {
            size_t first = end - MIN(size, end);
            cut(steps, first, end - first);
            dropped |= attempt(shrinker);
            end = MIN(first, steps->count);
        }
    }
    return dropped;
}

// Some steps only go together: a move and its undoing, or a leave and the join that follows.
static bool drop_pairs(Shrinker *shrinker) {
    Steps *steps = &shrinker->script->steps;
    bool dropped = false;
    for (size_t gap = 1; gap < steps->count && steps->count <= MOST_STEPS_PAIRED; gap++) {
        for (size_t first = 0; first + gap < steps->count && can_go_on(shrinker); first++) {
            if (steps_are_alike(&steps->items[first], &steps->items[first + gap])) continue;
            cut(steps, first + gap, 1);
            cut(steps, first, 1);
            dropped |= attempt(shrinker);
        }
    }
    return dropped;
}

static bool joinable(const Step *a, const Step *b) {
    return a->kind == b->kind && (a->kind == STEP_ADVANCE || a->kind == STEP_PAUSE ||
                                  (a->kind == STEP_REPEAT && a->list.items == b->list.items));
}

// This changes nothing that the guest sees, so it needs no attempt.
static void join_neighbours(Shrinker *shrinker) {
    Steps *steps = &shrinker->best;
    size_t kept = 0;
    for (size_t i = 0; i < steps->count; i++) {
        if (kept && joinable(&steps->items[kept - 1], &steps->items[i]))
            steps->items[kept - 1].amount += steps->items[i].amount;
        else
            steps->items[kept++] = steps->items[i];
    }
    shrinker->finding->step -= (int64_t)(steps->count - kept);
    steps->count = kept;
    restore(shrinker);
}

// Looks for the fewest units that will do, to within an eighth.
static bool shorten(Shrinker *shrinker, size_t index, int64_t unit) {
    Steps *steps = &shrinker->script->steps;
    bool shortened = false;
    for (int64_t too_few = 0; index < steps->count && can_go_on(shrinker);) {
        int64_t units = steps->items[index].amount / unit;
        if (units - too_few <= MAX(units / 8, 1)) break;
        int64_t tried = too_few ? too_few + (units - too_few) / 2 : 1;
        steps->items[index].amount = tried * unit;
        if (attempt(shrinker))
            shortened = true;
        else
            too_few = tried;
    }
    return shortened;
}

static bool shorten_waits(Shrinker *shrinker) {
    bool shortened = false;
    for (size_t i = 0; i < shrinker->script->steps.count; i++) {
        StepKind kind = shrinker->script->steps.items[i].kind;
        if (kind == STEP_ADVANCE || kind == STEP_JUMP || kind == STEP_PAUSE)
            shortened |= shorten(shrinker, i, shrinker->script->heartbeat);
        if (kind == STEP_REPEAT) shortened |= shorten(shrinker, i, 1);
    }
    return shortened;
}

static bool is_used(const Steps *steps, int64_t seat) {
    EACH(step, steps) {
        if (step->seat == seat || step->kind == STEP_REPEAT) return true;
    }
    return false;
}

static void renumber_seats(Shrinker *shrinker) {
    Steps *steps = &shrinker->script->steps;
    for (int vacant = (int)shrinker->script->room.first_seats;
         vacant + 1 < shrinker->script->room.seats_used && can_go_on(shrinker); vacant++) {
        if (is_used(steps, vacant)) continue;
        EACH(step, steps) step->seat -= step->seat > vacant;
        if (attempt(shrinker)) vacant--;
    }
}

static void unset(Shrinker *shrinker, int64_t *setting) {
    int64_t before = *setting;
    *setting = UNSET;
    if (before != UNSET && !attempt(shrinker)) *setting = before;
}

static void simplify_setup(Shrinker *shrinker) {
    RoomSetup *room = &shrinker->script->room;
    size_t players = room->players.count;
    room->players.count = 0;
    bool plain = players && attempt(shrinker);
    room->players.count = players;
    EACH(player, &room->players) {
        if (plain) table_free(&player->store), *player = (Player){0};
    }
    unset(shrinker, &room->lifecycle);
    unset(shrinker, &room->clock);
    unset(shrinker, &room->capacity);
    unset(shrinker, &room->mode);
}

bool shrink(Shrinking job, Script *script, Finding *finding, Error *error) {
    Shrinker shrinker = {job, script, finding, {0}, false};
    script->room.capacity = or_default(script->room.capacity, MAX(script->room.seats_used, 1));
    accept(&shrinker);
    restore(&shrinker);
    join_neighbours(&shrinker);
    drop_kinds_and_seats(&shrinker);
    play_alone(&shrinker);
    even_out_jumps(&shrinker);
    join_jumps(&shrinker);
    gather_waits(&shrinker);
    drop_common_keys(&shrinker);
    join_neighbours(&shrinker);
    // The setup has a budget of its own, so that a long script does not leave it cluttered.
    int64_t reserve = MIN(job.budget / 4, MAX(shrinker.job.budget, 0));
    shrinker.job.budget -= reserve;
    for (bool better = true; better && can_go_on(&shrinker);) {
        better = drop_runs(&shrinker);
        join_neighbours(&shrinker);
        better |= shorten_waits(&shrinker);
        better = better || drop_kinds_and_seats(&shrinker) || play_alone(&shrinker) ||
                 merge_seats(&shrinker) || gather_waits(&shrinker) || even_out_jumps(&shrinker) ||
                 join_jumps(&shrinker) || drop_pairs(&shrinker);
    }
    shrinker.job.budget = MAX(shrinker.job.budget, 0) + reserve;
    simplify_setup(&shrinker);
    renumber_seats(&shrinker);
    free(shrinker.best.items);
    return !shrinker.failed || fail_memory(error);
}
