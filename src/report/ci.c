// Reports for CI systems: JUnit XML and GitHub's workflow annotations.
#include "report/report.h"

#define PROPERTY_SPECIALS "%\n:,"

static void add_attribute(Buffer *out, const char *name, Bytes value) {
    buffer_printf(out, " %s=\"", name);
    markup_add_text(out, bytes_split(&value, '\n'));
    buffer_byte(out, '"');
}

static void add_element(Buffer *out, const char *name, const char *type, Bytes message,
                        const Report *report) {
    Buffer text = {0};
    text_add_report(&text, report, false);
    buffer_printf(out, "      <%s", name);
    if (type) add_attribute(out, "type", bytes_of(type));
    if (message.size) add_attribute(out, "message", message);
    buffer_byte(out, '>');
    markup_add_text(out, buffer_bytes(&text));
    buffer_printf(out, "</%s>\n", name);
    out->failed |= text.failed;
    buffer_free(&text);
}

static const Finding *first_failure(const Report *report) {
    EACH(finding, &report->findings) {
        if (report_status_of(report, finding) == PROCTOR_FAIL) return finding;
    }
    return NULL;
}

static void add_case(Buffer *out, const char *command, const Report *report) {
    const Finding *failure = first_failure(report);
    const char *reason = report->skipped ? report->skipped : report->known;
    buffer_put(out, "    <testcase");
    add_attribute(out, "name", bytes_of(report->name));
    add_attribute(out, "classname", bytes_of(*report->path ? report->path : command));
    if (*report->path) add_attribute(out, "file", bytes_of(report->path));
    buffer_printf(out, " time=\"%.3f\">\n", (double)report->real_time / SECOND);
    if (report->error)
        add_element(out, "error", NULL, bytes_of(report->error), report);
    else if (failure)
        add_element(out, "failure", finding_name(failure->verdict), buffer_bytes(&failure->detail),
                    report);
    else if (reason)
        add_element(out, "skipped", NULL, bytes_of(reason), report);
    else if (report->findings.count || report->notes.size)
        add_element(out, "system-out", NULL, (Bytes){0}, report);
    buffer_put(out, "    </testcase>\n");
}

void junit_add(Buffer *out, const Results *results) {
    Counts counts = results_count(results);
    Label totals = label_printf("tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\"",
                                results->reports.count, counts.failed, counts.errors,
                                (double)results->real_time / SECOND);
    buffer_printf(out,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n  <testsuite "
                  "name=\"proctor %s\" %s skipped=\"%zu\">\n",
                  totals.text, results->command, totals.text, counts.skipped + counts.known);
    EACH(report, &results->reports) add_case(out, results->command, *report);
    buffer_put(out, "  </testsuite>\n</testsuites>\n");
}

static void add_escaped(Buffer *out, Bytes text, const char *special) {
    Buffer clean = {0};
    text_add_clean(&clean, text);
    for (size_t i = 0; i < clean.size; i++)
        buffer_printf(out, strchr(special, clean.data[i]) ? "%%%02X" : "%c", clean.data[i]);
    out->failed |= clean.failed;
    buffer_free(&clean);
}

static void annotate(Buffer *out, const Report *report, const char *level, int line,
                     const char *title, Bytes message) {
    const char *file = line && report->script ? report->script : report->path;
    buffer_printf(out, "::%s ", level);
    if (*file) {
        buffer_put(out, "file=");
        add_escaped(out, bytes_of(file), PROPERTY_SPECIALS);
        buffer_put(out, line && report->script ? label_printf(",line=%d,", line).text : ",");
    }
    buffer_put(out, "title=");
    add_escaped(out, bytes_of(title), PROPERTY_SPECIALS);
    buffer_put(out, "::");
    add_escaped(out, message, "%\n");
    buffer_byte(out, '\n');
}

void github_add(Buffer *out, const Results *results) {
    EACH(entry, &results->reports) {
        const Report *report = *entry;
        if (report->error)
            annotate(out, report, "error", 0, "could not be judged", bytes_of(report->error));
        EACH(finding, &report->findings) {
            Status status = report_status_of(report, finding);
            if (status)
                annotate(out, report, status == PROCTOR_FAIL ? "error" : "warning", finding->line,
                         finding_name(finding->verdict), buffer_bytes(&finding->detail));
        }
    }
}
