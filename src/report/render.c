// The public functions that turn reports and screens into text.
#include "arcade/screen.h"
#include "base/file.h"
#include "play/session.h"
#include "report/report.h"

const char *proctor_version_details(void) {
    return "abi           v2, wire revision 7\n"
           "kit           v2.14.0 (shots, metadata and the quick check match it)\n"
           "wasmtime      " ENGINE_VERSION "\n";
}

// These follow on from the values of a Status.
enum { SKIPPED = PROCTOR_FAIL + 1, KNOWN, UNJUDGED, OUTCOMES };
static const char *const outcome_names[OUTCOMES] = {"pass", "warn",  "fail",
                                                    "skip", "known", "error"};

const char *status_name(Status status) { return outcome_names[status]; }

static int outcome_of(const Report *report) {
    Status status = proctor_report_status(report);
    if (report->error) return UNJUDGED;
    if (status == PROCTOR_FAIL) return PROCTOR_FAIL;
    return report->skipped ? SKIPPED : report->known ? KNOWN : (int)status;
}

const char *report_outcome(const Report *report) { return outcome_names[outcome_of(report)]; }

Counts results_count(const Results *results) {
    size_t of[OUTCOMES] = {0};
    EACH(report, &results->reports) of[outcome_of(*report)]++;
    return (Counts){of[PROCTOR_PASS] + of[PROCTOR_WARN],
                    of[PROCTOR_WARN],
                    of[PROCTOR_FAIL],
                    of[SKIPPED],
                    of[KNOWN],
                    of[UNJUDGED]};
}

void markup_add_text(Buffer *out, Bytes text) {
    Buffer clean = {0};
    text_add_clean(&clean, text);
    for (size_t i = 0; i < clean.size; i++) {
        if (strchr("<>&\"'", clean.data[i]))
            buffer_printf(out, "&#%d;", clean.data[i]);
        else
            buffer_byte(out, clean.data[i]);
    }
    out->failed |= clean.failed;
    buffer_free(&clean);
}

char *proctor_report_render(const Report *report, proctor_format format) {
    Buffer out = {0};
    switch (format) {
    case PROCTOR_TEXT:
    case PROCTOR_ANSI: text_add_report(&out, report, format == PROCTOR_ANSI); break;
    case PROCTOR_JSON: json_add(&out, report_to_json(report), JSON_COMPACT); break;
    case PROCTOR_ASCIICAST: asciicast_add(&out, report); break;
    case PROCTOR_HTML: html_add(&out, "report", (Report *const *)&report, 1, NULL); break;
    default: return NULL;
    }
    return buffer_take(&out);
}

char *proctor_results_render(const Results *results, proctor_format format) {
    Buffer out = {0};
    switch (format) {
    case PROCTOR_TEXT:
    case PROCTOR_ANSI: text_add_summary(&out, results, format == PROCTOR_ANSI); break;
    case PROCTOR_JSON: json_add_results(&out, results); break;
    case PROCTOR_HTML:
        html_add(&out, results->command, results->reports.items, results->reports.count, results);
        break;
    case PROCTOR_JUNIT: junit_add(&out, results); break;
    case PROCTOR_GITHUB: github_add(&out, results); break;
    default: return NULL;
    }
    return buffer_take(&out);
}

static const struct {
    proctor_format format;
    const char *suffix;
    void (*add)(Buffer *out, const Frame *frame);
} screen_formats[] = {{PROCTOR_ANSI, "ansi", screen_add_ansi},
                      {PROCTOR_TEXT, "txt", screen_add_text},
                      {PROCTOR_SVG, "svg", svg_add_screen}};

static char *render_screen(const Frame *frame, proctor_format format) {
    Buffer out = {0};
    for (size_t i = 0; frame && i < COUNT(screen_formats); i++)
        if (screen_formats[i].format == format)
            return screen_formats[i].add(&out, frame), buffer_take(&out);
    return NULL;
}

char *proctor_room_screen(const proctor_room *room, int seat, proctor_format format) {
    return render_screen(public_room_screen(room, seat), format);
}

char *proctor_session_screen(const proctor_session *session, int seat, proctor_format format) {
    return render_screen(session_screen(session, seat), format);
}

char *proctor_report_shot(const Report *report, size_t shot, int seat, proctor_format format) {
    if (shot >= report->shots.count) return NULL;
    EACH(screen, &report->shots.items[shot].screens) {
        if (screen->seat == seat) return render_screen(screen->frame, format);
    }
    return NULL;
}

static bool write_screen(const char *folder, const char *stem, const Frame *frame, size_t formats,
                         Buffer *names, Error *error) {
    Pool pool = {0};
    bool written = true;
    for (size_t i = 0; written && i < formats; i++) {
        Buffer contents = {0};
        const char *name = pool_printf(&pool, "%s.%s", stem, screen_formats[i].suffix),
                   *path = path_join(&pool, folder, name);
        screen_formats[i].add(&contents, frame);
        written = pool.failed ? fail_memory(error) : file_write(path, &contents, error);
        buffer_printf(names, "%s\n", name);
        buffer_free(&contents);
    }
    pool_free(&pool);
    return written;
}

char *proctor_report_write_shots(const Report *report, const char *folder, bool svg, Error *error) {
    Buffer names = {0};
    bool written = folder_make(folder, 0777, error);
    for (size_t i = 0; written && i < report->shots.count; i++) {
        const Shot *shot = &report->shots.items[i];
        bool alike = shot_is_uniform(shot);
        for (size_t at = 0; written && at < MIN(shot->screens.count, alike ? 1 : SIZE_MAX); at++) {
            char stem[256];
            const Screen *screen = &shot->screens.items[at];
            snprintf(stem, sizeof stem, "%02zu-%s%s", i + 1, shot->name,
                     alike ? "" : label_printf(".seat%d", screen->seat).text);
            written = write_screen(folder, stem, screen->frame, COUNT(screen_formats) - !svg,
                                   &names, error);
        }
    }
    if (!written) return buffer_free(&names), NULL;
    char *text = buffer_take(&names);
    return text ? text : (fail_memory(error), NULL);
}
