#include "suite/ratchet.h"

#include "base/process.h"

#include <inttypes.h>
#include <stdlib.h>

const char *const ratchet_folders[] = {"known-divergent", "known-unconsumed", "known-over-budget"};

typedef struct {
    const char *reason;
    int64_t step, kind;
} Row;

static FIELD_READER(read_kind) {
    *(int64_t *)target = FAILURE_EXPECT;
    if (text_equal_folded(node_text(node), finding_name(FAILURE_EXPECT))) return true;
    return value_choice.read(parser, node, field, target) &&
           (*(int64_t *)target != VERDICT_REPLAY ||
            parser_refuse(parser, node, "nothing can excuse a run that differs from its replay"));
}

static const ValueKind value_kind = {read_kind, sizeof(int64_t), true, "{}"};

// The other lists have only the last of these.
static const Field row_fields[] = {
    {"step", &value_integer, offsetof(Row, step), "From 1; 0 is the room's start.",
     .required = true, .most = MOST_STEPS},
    {"kind", &value_kind, offsetof(Row, kind), "A verdict's name, or expect.", .required = true,
     .names = verdict_names},
    {"reason", &value_text, offsetof(Row, reason), "Why it is allowed to fail.", .required = true},
    {0},
};

static bool read_row(Report *report, const char *path, RatchetList list, Row *row, Error *error) {
    Document document = {0};
    Parser parser = {&document, &report->pool, error, NULL};
    bool read = document_load(&document, path, error) &&
                fields_read(&parser, &document.root, row_fields + (list == LIST_DIVERGENT ? 0 : 2),
                            "key", row);
    document_free(&document);
    return read;
}

// RATCHET_LISTS for a failure that no row can excuse.
static RatchetList list_for(Verdict kind) {
    if (kind == FAILURE_UNCONSUMED) return LIST_UNCONSUMED;
    if (kind == FAILURE_OVER_BUDGET) return LIST_OVER_BUDGET;
    return kind != VERDICT_REPLAY && kind <= FAILURE_PIN ? LIST_DIVERGENT : RATCHET_LISTS;
}

static Verdict kind_in_rows(Verdict kind) { return MIN(kind, FAILURE_EXPECT); }

// Says what is wrong with the row, or "".
static Label check_row(const Report *report, RatchetList list, const Row *row, bool near_budget) {
    const Finding *first = NULL;
    bool fits = false;
    EACH(finding, &report->findings) {
        if (finding->status == PROCTOR_FAIL && list_for(finding->verdict) == list &&
            (!first || finding->step < first->step))
            first = finding;
    }
    if (!first)
        return label_printf("%s", list == LIST_OVER_BUDGET && near_budget ? ""
                                  : proctor_report_status(report) == PROCTOR_FAIL
                                      ? "it now fails in another way"
                                      : "it now passes");
    EACH(finding, &report->findings)
    fits |= finding->status == PROCTOR_FAIL && finding->step == first->step &&
            kind_in_rows(finding->verdict) == row->kind;
    if (list != LIST_DIVERGENT || (fits && first->step + 1 == row->step)) return (Label){""};
    return label_printf("it now fails at step %" PRId64 " with \"%s\"", first->step + 1,
                        finding_name(kind_in_rows(first->verdict)));
}

void ratchet_apply(Report *report, const char *folder, const char *stem, bool near_budget) {
    const char *reasons[RATCHET_LISTS + 1] = {NULL}, *known = NULL;
    Error error;
    for (RatchetList list = 0; list < RATCHET_LISTS && !report->error; list++) {
        const char *path =
            path_join(&report->pool, folder,
                      pool_printf(&report->pool, "%s/%s.yaml", ratchet_folders[list], stem));
        Row row = {0};
        if (!file_exists(path)) continue;
        if (!read_row(report, path, list, &row, &error)) {
            report->error = pool_text(&report->pool, bytes_of(error.message));
            return;
        }
        Label problem = check_row(report, list, &row, near_budget);
        if (*problem.text)
            report_fail(report, FAILURE_RATCHET,
                        "%s lists it as failing, but %s; update or remove that row", path,
                        problem.text);
        known = reasons[list] = row.reason;
    }
    EACH(finding, &report->findings) {
        if (finding->status == PROCTOR_FAIL && !reasons[list_for(finding->verdict)]) known = NULL;
    }
    report->known = known;
}

bool ratchet_rows(Pool *pool, const char *folder, RatchetList list, Names *rows, Error *error) {
    const char *path = path_join(pool, folder, ratchet_folders[list]);
    *rows = (Names){0};
    if (!folder_exists(path)) return true;
    if (!folder_list(pool, path, rows, error)) return false;
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++)
        if (*rows->items[i] != '.' &&
            (path_ends_with(rows->items[i], ".yaml") || path_ends_with(rows->items[i], ".yml")))
            rows->items[kept++] = path_join(pool, path, rows->items[i]);
    rows->count = kept;
    return !pool->failed || fail_memory(error);
}

bool results_add_stray(Results *results, const char *path, Verdict kind, const char *detail,
                       Error *error) {
    Report *report = report_new(REPORT_CASE, path, path);
    if (report) report_fail(report, kind, "%s", detail);
    if (!report_checked(report, error)) return false;
    return vector_push(&results->reports, report) ||
           (proctor_report_free(report), fail_memory(error));
}

bool ratchet_verify_base(const char *folder, const char *base, Error *error) {
    Buffer output = {0};
    char *commit = format_text("%s^{commit}", base);
    const char *arguments[] = {"git",  "rev-parse", "--quiet", "--verify", "--end-of-options",
                               commit, NULL};
    bool verified = commit ? process_run(arguments, folder, &output, error) : fail_memory(error);
    free(commit);
    buffer_free(&output);
    return verified || fail(error, "--base %s is not a git commit in %s (%s)", base, folder,
                            error ? error->message : "");
}

bool ratchet_check_base(Results *results, const char *folder, const char *base, Error *error) {
    Pool pool = {0};
    bool checked = true;
    for (RatchetList list = 0; checked && list < RATCHET_LISTS; list++) {
        const char *arguments[] = {"git",         "ls-tree",          "-r", "-z",
                                   "--name-only", "--end-of-options", base, ratchet_folders[list],
                                   NULL};
        Buffer old = {0};
        Names rows;
        buffer_byte(&old, 0);
        checked = ratchet_rows(&pool, folder, list, &rows, error) &&
                  (!rows.count || process_run(arguments, folder, &old, error));
        for (size_t i = 0; checked && i < rows.count; i++) {
            const char *name = path_name(rows.items[i]),
                       *entry = pool_printf(&pool, "%c%s/%s", 0, ratchet_folders[list], name);
            if (pool.failed)
                checked = fail_memory(error);
            else if (!bytes_contain(buffer_bytes(&old), bytes_at(entry, strlen(entry + 1) + 2)))
                checked =
                    results_add_stray(results, rows.items[i], FAILURE_RATCHET,
                                      pool_printf(&pool, "%s has grown since %s: this row is new",
                                                  ratchet_folders[list], base),
                                      error);
        }
        buffer_free(&old);
    }
    pool_free(&pool);
    return checked;
}
