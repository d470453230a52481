// How each call ended: faults, deadlines and memory.
#include "verdict/judge.h"

#include "base/hash.h"

#include <inttypes.h>

enum { LOG_LINES = 20, LONGEST_ERROR = 1000, SITE_FRAMES = 8 };

void outcome_describe(Buffer *out, const Outcome *outcome) {
    if (outcome->ending == ENDING_FAULTED) buffer_put(out, "trapped: ");
    if (outcome->ending == ENDING_OVERRAN || outcome->ending == ENDING_WAITED_OUT)
        buffer_put(out, "was ");
    if (outcome->ending == ENDING_DENIED) buffer_put(out, "was refused: ");
    if (outcome->ending != ENDING_RETURNED)
        buffer_put(out, outcome->reason);
    else
        buffer_printf(out, "returned %" PRId32, (int32_t)outcome->exit);
    if (!outcome->error.size) return;
    buffer_put(out, " with the error ");
    text_add_quoted(out, bytes_first(outcome->error, LONGEST_ERROR));
}

static void add_backtrace(Buffer *out, const Outcome *outcome) {
    const Stop *stop = &outcome->stop;
    for (size_t i = 0, run; i < stop->frame_count; i += run) {
        for (run = 1; i + run < stop->frame_count && stop->frames[i + run] == stop->frames[i];)
            run++;
        buffer_printf(out, "%s%s\n", outline_function_label(outcome->outline, stop->frames[i]).text,
                      run > 1 ? " (repeatedly)" : "");
    }
}

// The last lines; but Go says why it panicked and then lists its stack, so start there if it did.
static Bytes log_tail(Bytes log) {
    Bytes lines[LOG_LINES] = {{0}}, panic = {0};
    size_t count = 0;
    for (Bytes rest = log; rest.size; bytes_split(&rest, '\n')) {
        if (!panic.size &&
            (bytes_start_with(rest, "panic: ") || bytes_start_with(rest, "fatal error: ")))
            panic = rest;
        lines[count++ % LOG_LINES] = rest;
    }
    Bytes tail = lines[count < LOG_LINES ? 0 : count % LOG_LINES], rest = panic;
    if (panic.size <= tail.size) return tail;
    for (int i = 0; i < LOG_LINES; i++) bytes_split(&rest, '\n');
    return bytes_first(panic, panic.size - rest.size);
}

// The innermost few functions: a runtime's panic machinery is the same for every cause.
static uint64_t site_of(const Outcome *outcome, const char *callback) {
    const Stop *stop = &outcome->stop;
    bool located = outcome->ending == ENDING_FAULTED || outcome->ending == ENDING_EXITED;
    if (!located || !stop->frame_count) return hash_quick(outcome->exit, bytes_of(callback));
    if (stop->overflowed) return 1;
    return hash_quick(stop->offset, bytes_at(stop->frames, MIN(stop->frame_count, SITE_FRAMES) *
                                                               sizeof *stop->frames));
}

static Verdict verdict_for(const Judge *judge, const Outcome *outcome) {
    if (outcome->ending == ENDING_DENIED) return VERDICT_PERMISSION;
    if (outcome->ending == ENDING_OVERRAN)
        return outcome->shutting_down ? VERDICT_SHUTDOWN : VERDICT_DEADLINE;
    if (outcome->ending == ENDING_WAITED_OUT)
        return outcome->shutting_down ? VERDICT_SHUTDOWN : VERDICT_HOST_WAIT;
    bool starved = outcome->memory_refused && outcome->ending != ENDING_RETURNED;
    return starved && judge->enabled & ONLY(VERDICT_MEMORY) ? VERDICT_MEMORY : VERDICT_GUEST_FAULT;
}

static void judge_failure(Judge *judge, const char *callback, const Outcome *outcome) {
    Verdict verdict = verdict_for(judge, outcome);
    Finding *finding = judge_breach(judge, verdict, PROCTOR_FAIL, "%s ", callback);
    if (!finding) return;
    outcome_describe(&finding->detail, outcome);
    add_backtrace(&finding->backtrace, outcome);
    text_add_clean(&finding->log, log_tail(outcome->log));
    finding->site = site_of(outcome, callback);
    if (verdict == VERDICT_MEMORY) {
        buffer_put(&finding->detail, ", after being refused more memory");
        finding->limit = size_label(outcome->memory_limit);
        finding->measured = size_label(outcome->memory);
        finding->site = 0;
    } else if (outcome->ending == ENDING_OVERRAN || outcome->ending == ENDING_WAITED_OUT) {
        finding->limit = duration_label(outcome->limit);
        finding->measured = label_printf("cut off at %s", finding->limit.text);
    } else if (verdict == VERDICT_GUEST_FAULT) {
        finding->limit = label_printf("exit 0");
        finding->measured = outcome->ending == ENDING_FAULTED
                                ? label_printf("trap")
                                : label_printf("exit %" PRId32, (int32_t)outcome->exit);
    }
}

void rule_outcome(Judge *judge, const Event *event) {
    if (event->kind != EVENT_RETURN) return;
    const Outcome *outcome = event->outcome;
    Finding *finding;
    if (!outcome_is_clean(outcome)) {
        judge_failure(judge, event->name, outcome);
    } else if (outcome->work >= outcome->limit / 2 &&
               (finding = judge_breach(judge, VERDICT_DEADLINE, PROCTOR_WARN,
                                       "%s would take about %s, over half of the deadline",
                                       event->name, duration_rounded(outcome->work).text))) {
        finding->limit = duration_label(outcome->limit);
        finding->measured = duration_rounded(outcome->work);
    }
    if (outcome->memory >= outcome->memory_limit &&
        (finding = judge_breach(judge, VERDICT_MEMORY, PROCTOR_FAIL,
                                "memory reached the cap during %s", event->name))) {
        finding->limit = size_label(outcome->memory_limit);
        finding->measured = size_label(outcome->memory);
    }
}
