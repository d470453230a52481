#include "scenario/waivers.h"

#include "base/file.h"

#define WAIVER_FILE "proctor.yaml"

static FIELD_READER(read_waivers) {
    Report *report = parser->context;
    if (node->kind != NODE_MAP && !node_is_null(node))
        return parser_refuse(parser, node,
                             "\"waive\" needs verdicts and reasons: {glyph width: \"why\"}");
    for (size_t i = 0; node->kind == NODE_MAP && i < node->count; i += 2) {
        const Node *name = &node->children[i], *reason = name + 1;
        int64_t verdict;
        if (!value_choice.read(parser, name, &(Field){.name = "verdict", .names = verdict_names},
                               &verdict))
            return false;
        if (node_is_null(reason) || !text_trim(node_text(reason)).size)
            return parser_refuse(parser, name, "a waiver needs a reason");
        Buffer clean = {0};
        text_add_clean(&clean, text_trim(node_text(reason)));
        report->waivers[verdict] = pool_take(&report->pool, &clean);
    }
    return true;
}

bool waivers_read(Report *report, const char *folder, Error *error) {
    static const ValueKind value_waivers = {read_waivers, 0, false, "{}"};
    static const Field fields[] = {
        {"waive", &value_waivers, 0, "Verdicts to waive, each with its reason."}, {0}};
    const char *path = path_join(&report->pool, folder, WAIVER_FILE);
    if (!file_exists(path)) return true;
    Document document = {0};
    Parser parser = {&document, &report->pool, error, report};
    bool read = document_load(&document, path, error) &&
                fields_read(&parser, &document.root, fields, "key", report);
    document_free(&document);
    return read;
}

void waivers_check_stale(Report *report, const char *folder) {
    Buffer stale = {0};
    for (Verdict verdict = 0; verdict < VERDICTS; verdict++)
        if (report->waivers[verdict] && report->judged & ONLY(verdict) &&
            !report_finding(report, verdict))
            buffer_printf(&stale, "%s\"%s\"", stale.size ? " and " : "", verdict_names[verdict]);
    report->pool.failed |= stale.failed;
    if (stale.size)
        report_fail(report, FAILURE_WAIVER,
                    "the waiver of %s is no longer needed; remove it from %s", buffer_text(&stale),
                    path_join(&report->pool, folder, WAIVER_FILE));
    buffer_free(&stale);
}
