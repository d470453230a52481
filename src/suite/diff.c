// `diff`: one scenario on two builds. Each is run to a list of its events' hashes, and then again
// to the first that differs, to tell what was there.
#include "arcade/screen.h"
#include "scenario/timeline.h"
#include "suite/case.h"

#include <inttypes.h>
#include <stdlib.h>

enum { CONTEXT = 6 };
#define MOST_EVENTS ((size_t)1 << 26)

typedef struct {
    Subject subject;
    Runner *runner;
    VECTOR(uint64_t) hashes;
    bool failed;
    Tally tally;

    size_t seen, wanted; // on the second run
    Buffer context, event;
    Finding place;
} Side;

static void record_hash(void *context, const Event *event) {
    Side *side = context;
    if (event_is_chained(event) &&
        (side->hashes.count == MOST_EVENTS || !vector_push(&side->hashes, event_hash(event))))
        side->failed = side->runner->stopped = true;
}

static void note_place(Side *side, int seat, Frame *frame) {
    side->place.seat = seat;
    frame_assign(&side->place.screens[0], frame);
    runner_place(side->runner, &side->place);
}

static void describe_event(void *context, const Event *event) {
    Side *side = context;
    if (!event_is_chained(event)) return;
    size_t at = side->seen++;
    if (at < side->wanted && at + CONTEXT >= side->wanted)
        buffer_put(&side->context, "\n  "), event_describe(&side->context, event);
    if (at != side->wanted) return;
    event_describe(&side->event, event);
    note_place(side, event->seat, event->frame);
    side->runner->stopped = true;
}

static RunOptions diff_options(const Script *script) {
    return (RunOptions){.tier = script_tier(script), .lenient = true, .heedless = true};
}

static bool run_side(Side *side, const Script *script, void (*read)(void *, const Event *),
                     Error *error) {
    RunOptions options = diff_options(script);
    options.listener = (Listener){read, side};
    if (!(side->runner = runner_new(side->subject, script, options, error))) return false;
    runner_run(side->runner);
    bool ran = side->runner->broken
                   ? fail(error, "%s", side->runner->error.message)
                   : !side->failed || fail(error, "%s: too many events to compare", script->path);
    if (read == record_hash) side->tally = side->runner->total;
    if (read == describe_event && !side->event.size)
        buffer_put(&side->event, "nothing more"), note_place(side, NO_SEAT, NULL);
    runner_free(side->runner);
    return ran;
}

static void add_change(Buffer *out, const char *what, int64_t old, int64_t new,
                       Label (*label)(int64_t)) {
    buffer_printf(out, "%s: %s → %s", what, label(old).text, label(new).text);
    if (old) buffer_printf(out, " (%+.1f%%)", 100 * (double)(new - old) / (double)old);
    buffer_byte(out, '\n');
}

static void add_costs(Results *results, const Tally *old, const Tally *new) {
    add_change(&results->notes, "work", old->work, new->work, duration_rounded);
    add_change(&results->notes, "worst callback", old->worst_work, new->worst_work,
               duration_rounded);
    add_change(&results->notes, "peak memory", (int64_t)old->peak_memory,
               (int64_t) new->peak_memory, bytes_label);
    results->extra =
        json_pack("{s[II] s[II] s[II]}", "work", (json_int_t)old->work, (json_int_t) new->work,
                  "worst_work", (json_int_t)old->worst_work, (json_int_t) new->worst_work,
                  "peak_memory", (json_int_t)old->peak_memory, (json_int_t) new->peak_memory);
    results->notes.failed |= !results->extra;
}

static void explain(Report *report, Side sides[static 2]) {
    Finding *finding = report_fail(
        report, FAILURE_DIFFERENCE, "the builds part at event %zu%s%s\nold: %s\nnew: %s",
        sides[0].wanted + 1, sides[0].context.size ? ", after:" : "",
        buffer_text(&sides[0].context), buffer_text(&sides[0].event), buffer_text(&sides[1].event));
    if (!finding) return;
    const Finding *place = &sides[sides[0].wanted < sides[0].hashes.count ? 0 : 1].place;
    finding->step = place->step, finding->line = place->line, finding->seat = place->seat;
    for (int i = 0; i < 2; i++) {
        frame_assign(&finding->screens[i], sides[i].place.screens[0]);
        finding->captions[i] = label_printf("%s", i ? "new" : "old");
        finding->detail.failed |= sides[i].context.failed || sides[i].event.failed;
    }
    int cell = frame_first_difference(finding->screens[0], finding->screens[1]);
    if (cell < CELLS)
        buffer_printf(&finding->detail, "\nrow %d, column %d was %s and is now %s", cell / COLUMNS,
                      cell % COLUMNS, cell_label(frame_cell(finding->screens[0], cell)).text,
                      cell_label(frame_cell(finding->screens[1], cell)).text);
}

static bool compare(Results *results, Report *report, const Script *script, Side sides[static 2],
                    bool record, Error *error) {
    if (!run_side(&sides[0], script, record_hash, error) ||
        !run_side(&sides[1], script, record_hash, error))
        return false;
    size_t at = 0, counts[] = {sides[0].hashes.count, sides[1].hashes.count};
    while (at < MIN(counts[0], counts[1]) && sides[0].hashes.items[at] == sides[1].hashes.items[at])
        at++;
    report->tally = sides[1].tally;
    add_costs(results, &sides[0].tally, &sides[1].tally);
    if (record) timeline_record(sides[1].subject, script, diff_options(script), &report->timeline);
    if (at == MAX(counts[0], counts[1]))
        return buffer_printf(&report->notes, "the same through all %zu events\n", at), true;
    sides[0].wanted = sides[1].wanted = at;
    if (!run_side(&sides[0], script, describe_event, error) ||
        !run_side(&sides[1], script, describe_event, error))
        return false;
    explain(report, sides);
    return true;
}

static bool load_side(Side *side, const Script *script, const char *path, Error *error) {
    side->subject = subject_load(path, script->guest == FOR_PLUGINS, script_tier(script), error);
    if (!subject_module(side->subject)) return false;
    return side->subject.plugin || game_is_playable(side->subject.game) ||
           fail(error, "%s does not load; proctor check says why", path);
}

Results *proctor_diff(const char *scenario, const char *old_path, const char *new_path, bool record,
                      Error *error) {
    Side sides[2] = {0};
    Script *script = script_load(scenario, AS_SCENARIO, error);
    Results *results = script ? results_new("diff", 1, error) : NULL;
    Report *report =
        results ? results->reports.items[0] = report_new(REPORT_CASE, scenario, scenario) : NULL;
    bool compared = results && (report || fail_memory(error)) &&
                    load_side(&sides[0], script, old_path, error) &&
                    load_side(&sides[1], script, new_path, error) &&
                    compare(results, report, script, sides, record, error);
    for (int i = 0; i < 2; i++) {
        subject_free(sides[i].subject);
        free(sides[i].hashes.items);
        buffer_free(&sides[i].context);
        buffer_free(&sides[i].event);
        finding_clear(&sides[i].place);
    }
    proctor_script_free(script);
    if (!compared) return proctor_results_free(results), NULL;
    report->script = report->path;
    results->list_key = "scenarios";
    results->uncounted = true;
    results->reports.items[0] = report_checked(report, error);
    return results_checked(results, error);
}
