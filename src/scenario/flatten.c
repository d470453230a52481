#include "scenario/flatten.h"

typedef struct {
    Script *flat;
    Runner *runner; // only if there is an `until`
    int seat;
    size_t most, budget;
    bool failed;
} Flattening;

static bool waits(const Step *steps, size_t count) {
    for (const Step *step = steps; step < steps + count; step++)
        if (step->kind == STEP_UNTIL ||
            (step->kind == STEP_REPEAT && waits(step->list.items, step->list.count)))
            return true;
    return false;
}

static void add(Flattening *job, Step step) {
    if (job->flat->steps.count < job->most && !vector_push(&job->flat->steps, step))
        job->failed = true;
}

static bool is_full(const Flattening *job) {
    return job->flat->steps.count >= job->most || !job->budget || job->failed;
}

static void flatten(Flattening *job, const Step *step) {
    Step own = *step;
    own.seat = or_default(step->seat, job->seat);
    job->budget--;
    if (step->kind == STEP_SEAT) job->seat = (int)step->seat;
    if (job->runner && step->kind != STEP_REPEAT && step->kind != STEP_SHOT)
        runner_step(job->runner, step);
    if (step->kind == STEP_REPEAT) {
        for (int64_t turn = 0; turn < step->amount && !is_full(job); turn++)
            for (size_t i = 0; i < step->list.count && !is_full(job); i++)
                flatten(job, (const Step *)step->list.items + i);
    } else if (step->kind == STEP_TEXT) {
        for (Bytes text = step->text; text.size;) {
            own = input_step((int)own.seat, rune_input(text_next_rune(&text)));
            own.line = step->line;
            add(job, own);
        }
    } else if (step->kind == STEP_UNTIL && job->runner) {
        int64_t heartbeat = job->flat->heartbeat,
                waited =
                    (runner_now(job->runner) - job->runner->step_began) / heartbeat * heartbeat;
        if (waited && !job->runner->stopped) add(job, step_of(STEP_ADVANCE, waited));
    } else if (step_acts(step)) {
        add(job, own);
    }
}

Script *script_flatten(const Game *game, const Script *script, size_t most, Error *error) {
    Flattening job = {script_like(script), .most = most, .budget = 16 * most};
    if (!job.flat) return fail_memory(error), NULL;
    job.flat->room.first_seats = 0;
    job.flat->room.capacity = or_default(script->room.capacity, MAX(script->room.seats_used, 1));
    for (int seat = 0; seat < script->room.first_seats; seat++)
        add(&job, seat_step(STEP_JOIN, seat));
    if (waits(script->steps.items, script->steps.count)) {
        job.runner = runner_new((Subject){game, NULL}, script,
                                (RunOptions){.verdicts = SMOKE_VERDICTS, .lenient = true}, error);
        if (!job.runner) return proctor_script_free(job.flat), NULL;
        runner_start(job.runner);
    }
    for (size_t i = 0; i < script->steps.count && !is_full(&job); i++)
        flatten(&job, &script->steps.items[i]);
    runner_free(job.runner);
    if (!job.failed) return job.flat;
    proctor_script_free(job.flat);
    return fail_memory(error), NULL;
}
