// The renderers. Each adds to a buffer.
#pragma once

#include "base/json.h"
#include "scenario/report.h"

void text_add_report(Buffer *out, const Report *report, bool colour);
void text_add_finding(Buffer *out, const Report *report, const Finding *finding, bool colour);
void text_add_summary(Buffer *out, const Results *results, bool colour);

// "14 callbacks, ...": what was run and what it cost.
void text_add_totals(Buffer *out, const Report *report);

// A string, or JSON's null for a null pointer.
json_t *text_to_json(const char *text);

json_t *report_to_json(const Report *report);
void json_add_results(Buffer *out, const Results *results);

void svg_add_screen(Buffer *out, const Frame *frame);
void asciicast_add(Buffer *out, const Report *report);
void html_add(Buffer *out, const char *command, Report *const *reports, size_t count,
              const Results *results);
void junit_add(Buffer *out, const Results *results);
void github_add(Buffer *out, const Results *results);

// Safe in XML and HTML, as content or in a quoted attribute.
void markup_add_text(Buffer *out, Bytes text);

const char *status_name(Status status);

// That, or else "skip", "known" or "error".
const char *report_outcome(const Report *report);

typedef struct {
    size_t passed, warned, failed, skipped, known, errors; // the first includes the second
} Counts;

Counts results_count(const Results *results);
