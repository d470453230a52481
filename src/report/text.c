// Reports for a terminal: what failed, where, the screen at that moment, and how to see it again.
#include "arcade/screen.h"
#include "report/report.h"

#include <inttypes.h>

enum { LONGEST_INLINE_SCENARIO = 40, MOST_ROWS_WITH_CARETS = 8 };

#define INDENT "    "

static void add_tag(Buffer *out, const char *outcome, bool colour) {
    const char *style = strchr("fe", *outcome) ? "1;31" : *outcome == 'p' ? "1;32" : "1;33";
    if (colour) buffer_printf(out, "\x1b[%sm", style);
    for (const char *at = outcome; *at; at++) buffer_byte(out, (uint8_t)(*at - 'a' + 'A'));
    buffer_put(out, colour ? "\x1b[0m " : " ");
}

static bool row_is_empty(const Frame *frame, int row) {
    for (int column = 0; column < COLUMNS; column++) {
        const Cell *cell = frame_cell(frame, row * COLUMNS + column);
        if (cell->runes[0] > ' ' || cell->background.set || cell->style & STYLE_REVERSE)
            return false;
    }
    return true;
}

static bool cell_differs(const Frame *frame, const Frame *other, int index) {
    return !cells_look_alike(frame_cell(frame, index), frame_cell(other, index));
}

// The column after the last one that looks different; 0 if none does, or there is no `other`.
static int differences_end(const Frame *frame, const Frame *other, int row) {
    int end = other ? COLUMNS : 0;
    while (end && !cell_differs(frame, other, row * COLUMNS + end - 1)) end--;
    return end;
}

// Without colour, these are all that shows where a style changed.
static void add_carets(Buffer *out, const Frame *frame, const Frame *other, int row) {
    buffer_put(out, INDENT "     │");
    for (int column = 0, end = differences_end(frame, other, row); column < end; column++)
        buffer_byte(out, cell_differs(frame, other, row * COLUMNS + column) ? '^' : ' ');
    buffer_byte(out, '\n');
}

// Empty rows are left out, since the others are numbered. Those that differ from `other` are
// marked.
static void add_screen(Buffer *out, const Frame *frame, const Frame *other, const char *caption,
                       int seat, bool colour) {
    buffer_printf(out, INDENT "seat %d's screen%s%s:\n", seat, *caption ? ", " : "", caption);
    int shown = 0, differing = 0;
    for (int row = 0; row < ROWS; row++) differing += differences_end(frame, other, row) > 0;
    for (int row = 0; row < ROWS; row++) {
        bool differs = differences_end(frame, other, row);
        if (row_is_empty(frame, row) && !differs) continue;
        buffer_printf(out, INDENT "%c %2d │", differs ? '>' : ' ', row);
        (colour ? screen_add_ansi_row : screen_add_text_row)(out, frame, row);
        buffer_byte(out, '\n');
        if (differs && differing <= MOST_ROWS_WITH_CARETS) add_carets(out, frame, other, row);
        shown++;
    }
    if (!shown) buffer_put(out, INDENT INDENT "(blank)\n");
}

static void add_section(Buffer *out, const char *heading, const Buffer *text) {
    if (!text->size) return;
    buffer_printf(out, INDENT "%s:\n", heading);
    text_add_indented(out, INDENT INDENT, buffer_bytes(text));
}

static void add_place(Buffer *out, const Report *report, const Finding *finding) {
    if (*finding->plan.text) buffer_printf(out, INDENT "found by: %s\n", finding->plan.text);
    if (report->script && finding->line) {
        buffer_put(out, INDENT "at ");
        text_add_clean(out, bytes_of(report->script));
        buffer_printf(out, ":%d (step %" PRId64 ")\n", finding->line, finding->step + 1);
    } else if (report->kind == REPORT_RUN && finding->step >= 0) {
        buffer_printf(out, INDENT "at step %" PRId64 "\n", finding->step);
    }
}

static void add_reproduction(Buffer *out, const Finding *finding) {
    size_t lines = 0;
    for (Bytes rest = buffer_bytes(&finding->scenario); rest.size; lines++)
        bytes_split(&rest, '\n');
    if (lines <= LONGEST_INLINE_SCENARIO)
        add_section(out, "this scenario reproduces it", &finding->scenario);
    else if (!finding->command.size)
        buffer_printf(out, INDENT "a scenario of %zu lines reproduces it; --out DIR saves that\n",
                      lines);
    if (finding->command.size)
        buffer_printf(out, INDENT "run: %.*s\n", BYTES_FORMAT(buffer_bytes(&finding->command)));
}

void text_add_finding(Buffer *out, const Report *report, const Finding *finding, bool colour) {
    Bytes detail = buffer_bytes(&finding->detail), headline = bytes_split(&detail, '\n');
    buffer_put(out, "  ");
    add_tag(out, finding->status == PROCTOR_FAIL ? "fail" : "warn", colour);
    buffer_printf(out, "%s: %.*s\n", finding_name(finding->verdict), BYTES_FORMAT(headline));
    text_add_indented(out, INDENT, detail);
    if (*finding->limit.text)
        buffer_printf(out, INDENT "limit: %s; measured: %s\n", finding->limit.text,
                      finding->measured.text);
    add_place(out, report, finding);
    add_section(out, "backtrace", &finding->backtrace);
    add_section(out, "last log lines", &finding->log);
    for (int side = 0; side < 2; side++)
        if (finding->screens[side])
            add_screen(out, finding->screens[side], finding->screens[!side],
                       finding->captions[side].text, finding->seat, colour);
    add_reproduction(out, finding);
}

void text_add_totals(Buffer *out, const Report *report) {
    const Tally *tally = &report->tally;
    buffer_printf(out,
                  "%" PRIu64 " callback%s, %" PRIu64
                  " result%s recorded; worst callback %s of %s; peak memory %s of %s",
                  tally->callbacks, plural(tally->callbacks), tally->results,
                  plural(tally->results), duration_rounded(tally->worst_work).text,
                  duration_label(report->deadline).text, size_label(tally->peak_memory).text,
                  size_label((uint64_t)report->memory_limit).text);
}

static void add_line(Buffer *out, const char *heading, const char *text) {
    if (!text) return;
    buffer_printf(out, "  %s", heading);
    text_add_clean(out, text_trim(bytes_of(text)));
    buffer_byte(out, '\n');
}

void text_add_report(Buffer *out, const Report *report, bool colour) {
    bool failed = proctor_report_status(report) == PROCTOR_FAIL;
    // A call's output is all that there is to say of one that went well.
    if (report->kind == REPORT_CALL && !report->findings.count) {
        buffer_add(out, buffer_bytes(&report->notes));
        return;
    }
    add_tag(out, report_outcome(report), colour);
    buffer_put(out, report->name);
    if (strcmp(report->name, report->path) != 0 && *report->path &&
        (failed || report->kind != REPORT_CASE)) {
        buffer_put(out, " (");
        text_add_clean(out, bytes_of(report->path));
        buffer_byte(out, ')');
    }
    buffer_byte(out, '\n');
    add_line(out, "", report->error);
    if (report->error) return;
    add_line(out, "skipped: ", report->skipped);
    add_line(out, "known to fail: ", report->known);
    add_line(out, "why: ", failed ? report->why : NULL);
    if (report->kind <= REPORT_CHECK && report->tally.callbacks)
        buffer_put(out, "  "), text_add_totals(out, report), buffer_byte(out, '\n');
    text_add_indented(out, "  ", buffer_bytes(&report->notes));
    EACH(finding, &report->findings) {
        if (report_status_of(report, finding))
            buffer_byte(out, '\n'), text_add_finding(out, report, finding, colour);
        else if (!report->known)
            buffer_printf(out, "  waived: %s (%s)\n", finding_name(finding->verdict),
                          report->waivers[finding->verdict]);
    }
    if (proctor_report_status(report)) buffer_byte(out, '\n');
}

static void add_count(Buffer *out, size_t count, const char *what) {
    if (count) buffer_printf(out, ", %zu %s", count, what);
}

void text_add_summary(Buffer *out, const Results *results, bool colour) {
    Counts counts = results_count(results);
    buffer_add(out, buffer_bytes(&results->notes));
    if (results->uncounted) return;
    bool red = colour && counts.failed;
    buffer_printf(out, "%s: %zu passed, %s%zu failed%s", results->command, counts.passed,
                  red ? "\x1b[1;31m" : "", counts.failed, red ? "\x1b[0m" : "");
    add_count(out, counts.skipped, "skipped");
    add_count(out, counts.known, "known to fail");
    add_count(out, counts.warned, "with warnings");
    add_count(out, counts.errors, "could not be judged");
    buffer_printf(out, " in %s\n", duration_rounded(results->real_time).text);
}
