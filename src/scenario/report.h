// What became of one run, or of one game's check. src/report/ turns these into text.
#pragma once

#include "scenario/runner.h"

typedef struct proctor_report Report;
typedef struct proctor_results Results;

typedef enum { REPORT_RUN, REPORT_CHECK, REPORT_CASE, REPORT_FINDING, REPORT_CALL } ReportKind;

struct proctor_report {
    Pool pool;
    ReportKind kind;
    const char *name;
    const char *path;                          // of the game, or of a case's own file
    const char *script;                        // the file that findings' lines are in, or null
    const char *why, *skipped, *error, *known; // each may be null; `known` is a ratchet's reason
    const char *meta;                          // JSON, or null
    bool has_leaderboard;

    VerdictSet judged;
    VECTOR(Finding) findings; // at most one of each kind, in their order
    const char *waivers[VERDICTS];
    Tally tally;
    int64_t worst_step, deadline, memory_limit, game_time, real_time;
    Label measures[4]; // lent by proctor_report_verdict
    VECTOR(proctor_row) rows;
    Shots shots;
    Buffer notes;    // a line each
    Buffer timeline; // JSON, if it was recorded
    Buffer output;   // of a call
    Buffer coverage; // a flag for each function, if it was traced
};

// Null when out of memory.
Report *report_new(ReportKind kind, const char *name, const char *path);

// Notes the game's name and metadata.
void report_describe_game(Report *report, const Game *game);

// Takes the finding, unless one as bad of its kind is there, and leaves a pass.
void report_add(Report *report, Finding *finding);

// Lends the new finding; null when out of memory, or if one of that kind is there.
PRINTF_LIKE(3) Finding *report_fail(Report *report, Verdict kind, const char *format, ...);

// Null if there is none.
Finding *report_finding(const Report *report, Verdict kind);

// Takes over all that the runner has found and counted.
void report_absorb(Report *report, Runner *runner);

// Passes the report on, or frees it if any of its allocations failed.
Report *report_checked(Report *report, Error *error);

// A finding's status once any waiver is taken into account.
Status report_status_of(const Report *report, const Finding *finding);

// The row for the step that the runner has just taken.
proctor_row runner_row(const Runner *runner, const Step *step);

// What the step points to is kept in `keeper`.
bool step_from_public(Script *keeper, proctor_step from, Step *step, Error *error);

Frame *public_room_screen(const proctor_room *room, int seat);

// Runs the whole script into a report, with a row for each step.
Report *run_with_rows(const Game *game, const Script *script, RunOptions options, Error *error);

struct proctor_results {
    const char *command;
    const char
        *list_key;  // what the JSON calls the reports; null for an object each, with no wrapper
    bool uncounted; // the summary does not count passes and failures
    VECTOR(Report *) reports;
    Buffer notes;   // a line each, for the summary
    Buffer watched; // paths, each with its terminator
    uint64_t fingerprint;
    struct json_t *extra; // more keys for the JSON report, or null
    int64_t real_time;
};

// With room for `count` reports. Null on failure.
Results *results_new(const char *command, size_t count, Error *error);

// Passes the results on, or frees them if a report is missing.
Results *results_checked(Results *results, Error *error);
