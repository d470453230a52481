// The expectations that apply to any guest.
#include "scenario/evaluate.h"

#include <inttypes.h>

enum { LONGEST_SHOWN = 2000 };

Buffer *mismatch(Evaluation *evaluation, const char *key) {
    Buffer *why = evaluation->why;
    if (why) buffer_printf(why, "%s%s: wanted ", evaluation->holds ? "" : "\n", key);
    evaluation->holds = false;
    return why;
}

void compare_number(Evaluation *evaluation, const char *key, int64_t wanted, int64_t actual) {
    if (wanted != UNSET && wanted != actual && mismatch(evaluation, key))
        buffer_printf(evaluation->why, "%" PRId64 ", got %" PRId64, wanted, actual);
}

static void add_value(Buffer *out, Bytes value) {
    if (value.data)
        text_add_quoted(out, bytes_first(value, LONGEST_SHOWN));
    else
        buffer_put(out, "none");
    if (value.size > LONGEST_SHOWN) buffer_printf(out, "... (%zu bytes)", value.size);
}

void compare_bytes(Evaluation *evaluation, const char *key, Bytes wanted, Bytes actual) {
    bool same =
        wanted.data && actual.data ? bytes_equal(wanted, actual) : wanted.data == actual.data;
    if (same || !mismatch(evaluation, key)) return;
    add_value(evaluation->why, wanted);
    buffer_put(evaluation->why, ", got ");
    add_value(evaluation->why, actual);
}

// A whole screen is shown with the failure; anything else is quoted here.
static void text_mismatch(Evaluation *evaluation, const char *key, const char *what,
                          const char *verb, Bytes wanted, Bytes text) {
    Buffer *why = mismatch(evaluation, key);
    if (!why) return;
    buffer_printf(why, "%s to %s ", what, verb);
    add_value(why, wanted);
    if (!text.data) return;
    buffer_put(why, ", got ");
    add_value(why, text);
}

void evaluate_text(Evaluation *evaluation, Bytes text, const char *what) {
    const Expectation *wanted = evaluation->wanted;
    Bytes shown = evaluation->runner->subject.game && wanted->row == UNSET ? (Bytes){0}
                  : text.size                                              ? text
                                                                           : bytes_of("");
    EACH_IN(Bytes, part, wanted->text) {
        if (!bytes_contain(text, *part))
            text_mismatch(evaluation, "text", what, "contain", *part, shown);
    }
    EACH_IN(Bytes, part, wanted->not_text) {
        if (bytes_contain(text, *part))
            text_mismatch(evaluation, "not_text", what, "lack", *part, shown);
    }
    EACH_IN(Bytes, pattern, wanted->matches) {
        bool gave_up;
        if (!pattern_matches(*pattern, text, &gave_up))
            text_mismatch(evaluation, "matches", what,
                          gave_up ? "match a pattern too costly to finish," : "match", *pattern,
                          shown);
    }
}

static void evaluate_log(Evaluation *evaluation) {
    Bytes log = buffer_bytes(&evaluation->runner->ledger.log);
    Bytes tail =
        log.size ? bytes_after(log, log.size - MIN(log.size, LONGEST_SHOWN)) : bytes_of("");
    EACH_IN(Bytes, part, evaluation->wanted->log) {
        if (!bytes_contain(log, *part))
            text_mismatch(evaluation, "log", "the log", "contain", *part, tail);
    }
}

static void evaluate_costs(Evaluation *evaluation) {
    const Expectation *wanted = evaluation->wanted;
    const Runner *runner = evaluation->runner;
    int64_t elapsed = runner_now(runner) - runner->step_began;
    if (wanted->elapsed != UNSET && wanted->elapsed != elapsed && mismatch(evaluation, "elapsed"))
        buffer_printf(evaluation->why, "%s, got %s", duration_label(wanted->elapsed).text,
                      duration_label(elapsed).text);
    if (wanted->work != UNSET && wanted->work < runner->recent.worst_work &&
        mismatch(evaluation, "work"))
        buffer_printf(evaluation->why, "at most %s, got %s", duration_label(wanted->work).text,
                      duration_label(runner->recent.worst_work).text);
    if (wanted->memory != UNSET && (uint64_t)wanted->memory < runner->total.memory &&
        mismatch(evaluation, "memory"))
        buffer_printf(evaluation->why, "at most %s, got %s",
                      size_label((uint64_t)wanted->memory).text,
                      size_label(runner->total.memory).text);
}

static void evaluate_faults(Evaluation *evaluation) {
    Runner *runner = evaluation->runner;
    VerdictSet failed = 0;
    for (Verdict verdict = 0; verdict < VERDICTS; verdict++)
        failed |= runner->breaches[verdict].status == PROCTOR_FAIL ? ONLY(verdict) : 0;
    EACH_IN(int64_t, verdict, evaluation->wanted->faults) {
        bool holds = *verdict == VERDICTS ? !failed : runner->breached & ONLY(*verdict);
        // A guest that differs from itself is nothing that a scenario can mean to keep.
        if (holds && *verdict != VERDICT_REPLAY) runner->claimed |= ONLY(*verdict);
        if (holds || !mismatch(evaluation, "fault")) continue;
        buffer_printf(evaluation->why, "%s, got %s",
                      *verdict == VERDICTS ? "none" : verdict_names[*verdict],
                      failed ? verdict_names[__builtin_ctz(failed)] : "none");
    }
}

bool expectation_holds(Runner *runner, const Expectation *expectation, Buffer *why) {
    Evaluation evaluation = {runner, expectation, (int)or_default(expectation->seat, runner->seat),
                             why, true};
    evaluate_faults(&evaluation);
    if (runner->subject.game)
        evaluate_room(&evaluation);
    else
        evaluate_plugin(&evaluation);
    evaluate_log(&evaluation);
    evaluate_costs(&evaluation);
    if (evaluation.holds && expectation->posted.given) runner->ledger.posted.size = 0;
    if (ledger_failed(&runner->ledger)) runner_run_out_of_memory(runner);
    return evaluation.holds;
}
