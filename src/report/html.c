// One self-contained page. The data goes in as JSON, and the page's script only ever sets it as
// text.
#include "arcade/screen.h"
#include "report/report.h"
#include "scenario/timeline.h"

static const unsigned char page_style[] = {
#include "page.css.inc"
};

static const unsigned char page_script[] = {
#include "page.js.inc"
};

// A suite may have thousands of passes; those after the first few go without their timelines.
#define TIMELINE_BUDGET (8 * MIB)

static json_t *timeline_to_json(const Buffer *timeline, size_t *budget) {
    if (!timeline->size) return json_null();
    if (timeline->size > *budget) return json_false();
    *budget -= timeline->size;
    return json_parse(buffer_bytes(timeline), NULL);
}

static json_t *screen_to_json(const Finding *finding, int side) {
    json_t *rows = json_array(), *marks = json_array();
    const Frame *frame = finding->screens[side], *other = finding->screens[!side];
    for (int row = 0; row < ROWS; row++) rows = json_then(rows, row_to_json(frame, row));
    for (int cell = 0; other && cell < CELLS; cell++)
        if (!cells_look_alike(&frame->cells[cell], &other->cells[cell]))
            marks = json_then(marks, json_integer(cell));
    return json_pack("{so so so}", "caption", json_text(bytes_of(finding->captions[side].text)),
                     "rows", rows, "marks", marks);
}

static json_t *evidence_to_json(const Report *report, size_t *budget) {
    json_t *evidence = json_object();
    EACH(finding, &report->findings) {
        json_t *screens = json_array();
        for (int side = 0; side < 2; side++)
            if (finding->screens[side]) screens = json_then(screens, screen_to_json(finding, side));
        evidence = json_with(evidence, finding_name(finding->verdict),
                             json_pack("{so so}", "screens", screens, "timeline",
                                       timeline_to_json(&finding->timeline, budget)));
    }
    return evidence;
}

static void add_data(Buffer *out, json_t *data) {
    Buffer text = {0};
    json_add(&text, data, JSON_COMPACT | JSON_REAL_PRECISION(12));
    // A "<" can only be inside a string, where this spelling keeps it from ending the element.
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '<')
            buffer_put(out, "\\u003c");
        else
            buffer_byte(out, text.data[i]);
    }
    out->failed |= text.failed;
    buffer_free(&text);
}

static json_t *report_to_page(const Report *report, size_t *budget) {
    Buffer totals = {0};
    if (report->tally.callbacks) text_add_totals(&totals, report);
    json_t *object = json_with(report_to_json(report), "totals",
                               totals.failed ? NULL : json_text(buffer_bytes(&totals)));
    buffer_free(&totals);
    // The timeline shows both of these, and unlike them it does not grow with the run.
    json_object_del(object, "steps");
    json_object_del(object, "shots");
    object = json_with(object, "script", text_to_json(report->script));
    object = json_with(object, "why", text_to_json(report->why));
    object = json_with(object, "evidence", evidence_to_json(report, budget));
    return json_with(object, "timeline", timeline_to_json(&report->timeline, budget));
}

void html_add(Buffer *out, const char *command, Report *const *reports, size_t count,
              const Results *results) {
    json_t *list = json_array();
    size_t budgets[] = {TIMELINE_BUDGET / 2, TIMELINE_BUDGET};
    for (size_t i = 0; i < count; i++)
        list =
            json_then(list, report_to_page(reports[i], &budgets[reports[i]->findings.count > 0]));
    Buffer summary = {0};
    if (results) text_add_summary(&summary, results, false);
    buffer_printf(out,
                  "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                  "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                  "<title>proctor %s</title>\n<style>\n%.*s</style>\n<body>\n<script "
                  "type=\"application/json\" id=\"data\">",
                  command, (int)sizeof page_style, page_style);
    add_data(out, json_pack("{ss so so}", "command", command, "summary",
                            json_text(buffer_bytes(&summary)), "reports", list));
    buffer_printf(out, "</script>\n<script>\n%.*s</script>\n</body>\n</html>\n",
                  (int)sizeof page_script, page_script);
    out->failed |= summary.failed;
    buffer_free(&summary);
}
