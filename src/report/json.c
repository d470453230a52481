// Reports for programs. docs/reports.md lists the fields.
#include "arcade/screen.h"
#include "report/report.h"

json_t *text_to_json(const char *text) { return text ? json_text(bytes_of(text)) : json_null(); }

static json_t *with_text(json_t *object, const char *key, const Buffer *text) {
    return text->size ? json_with(object, key, json_text(buffer_bytes(text))) : object;
}

static json_t *with_screen(json_t *object, const char *key, const Frame *frame) {
    Buffer text = {0};
    if (frame) screen_add_text(&text, frame);
    object = text.failed ? json_with(object, key, NULL) : with_text(object, key, &text);
    buffer_free(&text);
    return object;
}

static json_t *with_evidence(json_t *object, const Report *report, const Finding *finding) {
    if (finding->verdict < VERDICTS && report->waivers[finding->verdict])
        object = json_with(object, "waived", text_to_json(report->waivers[finding->verdict]));
    if (*finding->plan.text) object = json_with(object, "plan", text_to_json(finding->plan.text));
    if (finding->line) object = json_with(object, "line", json_integer(finding->line));
    if (finding->screens[0]) object = json_with(object, "seat", json_integer(finding->seat));
    object = with_screen(with_screen(object, "screen", finding->screens[0]), "other_screen",
                         finding->screens[1]);
    object = with_text(with_text(object, "backtrace", &finding->backtrace), "log", &finding->log);
    return with_text(with_text(object, "scenario", &finding->scenario), "command",
                     &finding->command);
}

static json_t *verdicts_to_json(const Report *report) {
    json_t *list = json_array();
    proctor_verdict verdict;
    const Finding *finding = report->findings.items;
    for (size_t i = 0, left = report->findings.count; proctor_report_verdict(report, i, &verdict);
         i++) {
        json_t *object = json_pack(
            "{ss ss so so sI so}", "name", verdict.name, "status", status_name(verdict.status),
            "limit", text_to_json(verdict.limit), "measured", text_to_json(verdict.measured),
            "step", (json_int_t)verdict.step, "detail", text_to_json(verdict.detail));
        if (left && verdict.name == finding_name(finding->verdict))
            object = with_evidence(object, report, finding++), left--;
        list = json_then(list, object);
    }
    return list;
}

static json_t *rows_to_json(const Report *report) {
    json_t *list = json_array();
    EACH(row, &report->rows) {
        list = json_then(list,
                         json_pack("{sI ss sI sI sI sI sI sb}", "index", (json_int_t)row->index,
                                   "callback", row->callback, "latency_ns",
                                   (json_int_t)row->latency_ns, "work", (json_int_t)row->work,
                                   "exit", (json_int_t)row->exit, "frames", (json_int_t)row->frames,
                                   "memory", (json_int_t)row->memory, "faulted", row->faulted));
    }
    return list;
}

static json_t *shots_to_json(const Report *report) {
    json_t *list = json_array();
    EACH(shot, &report->shots) {
        json_t *screens = json_array();
        EACH(screen, &shot->screens)
        screens = json_then(
            screens, with_screen(json_pack("{si}", "seat", screen->seat), "text", screen->frame));
        list = json_then(list, json_pack("{ss so}", "name", shot->name, "screens", screens));
    }
    return list;
}

static json_t *lines_to_json(Bytes text) {
    json_t *list = json_array();
    while (text.size) list = json_then(list, json_text(bytes_split(&text, '\n')));
    return list;
}

static json_t *with_output(json_t *object, Bytes output) {
    if (text_is_utf8(output)) return json_with(object, "output", json_text(output));
    Buffer encoded = {0};
    text_add_base64(&encoded, output);
    object = json_with(object, "output_base64",
                       encoded.failed ? NULL : json_text(buffer_bytes(&encoded)));
    buffer_free(&encoded);
    return object;
}

json_t *report_to_json(const Report *report) {
    const Tally *tally = &report->tally;
    const char *reason = report->skipped ? report->skipped : report->known;
    json_t *object = json_pack(
        "{so so sb ss so so sI sI sI sI sI so so}", "name", text_to_json(report->name), "path",
        text_to_json(report->path), "pass", proctor_report_status(report) != PROCTOR_FAIL, "status",
        report_outcome(report), "error", text_to_json(report->error), "reason",
        text_to_json(reason), "callbacks", (json_int_t)tally->callbacks, "peak_memory",
        (json_int_t)tally->peak_memory, "work", (json_int_t)tally->work, "results",
        (json_int_t)tally->results, "duration_ns", (json_int_t)report->real_time, "verdicts",
        verdicts_to_json(report), "notes", lines_to_json(buffer_bytes(&report->notes)));
    if (report->kind == REPORT_CALL)
        object = with_output(json_with(object, "exit", json_integer((int32_t)tally->exit)),
                             buffer_bytes(&report->output));
    if (report->kind == REPORT_CASE || report->kind == REPORT_CALL)
        object = json_with(object, "counters",
                           json_pack("{sI}", DENIAL_COUNTER, (json_int_t)tally->denials));
    if (report->kind > REPORT_CHECK) return object;
    object = json_with(object, "abi", report->meta ? json_integer(ABI_VERSION) : json_null());
    object = json_with(object, "meta", json_parse(bytes_of(proctor_report_meta(report)), NULL));
    object = json_with(object, "steps", rows_to_json(report));
    return report->kind == REPORT_RUN ? json_with(object, "shots", shots_to_json(report)) : object;
}

void json_add_results(Buffer *out, const Results *results) {
    if (!results->list_key) {
        EACH(report, &results->reports) json_add(out, report_to_json(*report), JSON_COMPACT);
        return;
    }
    Counts counts = results_count(results);
    json_t *list = json_array();
    EACH(report, &results->reports) list = json_then(list, report_to_json(*report));
    json_t *object = json_pack(
        "{sb sI sI sI sI sI sI so so}", "pass", proctor_results_exit_code(results) == 0, "passed",
        (json_int_t)counts.passed, "failed", (json_int_t)counts.failed, "skipped",
        (json_int_t)counts.skipped, "known", (json_int_t)counts.known, "errors",
        (json_int_t)counts.errors, "duration_ns", (json_int_t)results->real_time, "notes",
        lines_to_json(buffer_bytes(&results->notes)), results->list_key, list);
    if (results->extra && json_object_update(object, results->extra) != 0) out->failed = true;
    json_add(out, object, JSON_COMPACT);
}
