// What the commands share. They use the library only through its public header.
#pragma once

#include <proctor/proctor.h>

#include <stdio.h>

enum { EXIT_PASSED, EXIT_FAILED, EXIT_UNJUDGED };

typedef struct {
    const char **items;
    size_t count;
} Words;

typedef struct {
    bool given;
    int64_t value;
} Number;

typedef struct {
    int64_t index, count; // from 1; both zero unless given
} Shard;

// Every flag of every command.
typedef struct {
    Words operands;
    bool json, quick, full, strict, keep_globals, require_leaderboard, svg, update, watch, coverage,
        blind, verbose;
    const char *out, *html, *junit, *script, *cast, *game, *base, *corpus, *record, *input,
        *input_file, *manifest, *host, *known;
    Words filters, tags, config, fs, fetch, deny, arguments, environment;
    Number soak, time, runs, seed, jobs, seats, heartbeat, deadline, time_budget, memory_budget,
        memory;
    Shard shard;
} Arguments;

typedef enum {
    FLAG_SWITCH,
    FLAG_TEXT,
    FLAG_PATH,
    FLAG_WORDS,
    FLAG_INTEGER,
    FLAG_COUNT,
    FLAG_DURATION,
    FLAG_SHARD
} FlagKind;

typedef struct {
    const char *name; // null ends a table
    FlagKind kind;
    size_t offset;
    const char *value; // what the help calls its value
    const char *help;
} Flag;

#define FLAG(name, kind, member, value, help)                                                      \
    { name, kind, offsetof(Arguments, member), value, help }
#define BASE_FLAG                                                                                  \
    FLAG("base", FLAG_PATH, base, "REF",                                                           \
         "fail if a list of known failures has grown since this git commit")
#define JSON_FLAG FLAG("json", FLAG_SWITCH, json, "", "print JSON instead of text")
#define HTML_FLAG FLAG("html", FLAG_PATH, html, "F", "write a self-contained HTML report")
#define JUNIT_FLAG FLAG("junit", FLAG_PATH, junit, "F", "write a JUnit XML report")
#define GLOBALS_FLAG                                                                               \
    FLAG("keep-globals", FLAG_SWITCH, keep_globals, "",                                            \
         "model a host that hibernates wasm globals too")
#define CONFIG_FLAG                                                                                \
    FLAG("config", FLAG_WORDS, config, "K=V", "a setting, or K=@FILE to read it (repeatable)")
#define JOBS_FLAG                                                                                  \
    FLAG("jobs", FLAG_COUNT, jobs, "N", "how many to run at once (default: one for each processor)")

typedef struct {
    const char *name, *operands, *summary;
    size_t least, most; // operands
    const Flag *flags;
    int (*run)(const Arguments *arguments);
} Command;

// Null-terminated.
extern const Command *const commands[];

// Reports bad usage itself. Sets `wants_help` instead of going on if asked for it.
bool parse_arguments(const Command *command, char **words, Arguments *arguments, bool *wants_help);
void free_arguments(Arguments *arguments);

void print_overview(FILE *to);
void print_help(const Command *command);

// Each prints "proctor: ..." on standard error and returns EXIT_UNJUDGED.
__attribute__((format(printf, 1, 2))) int complain(const char *format, ...);
int complain_of(const proctor_error *error);

// PROCTOR_ANSI for a terminal, unless NO_COLOR is set.
proctor_format text_format(FILE *stream);

// Prints and frees the text; false, having complained, if it is null.
bool print_text(FILE *to, char *text);

// Writes and frees the text, unless the path is null; false, having complained, on failure.
bool save_text(const char *path, char *text);

// Prints each report as it finishes, unless JSON was asked for, and progress on a terminal.
proctor_observer terminal_observer(const Arguments *arguments);

// Prints and writes all that the flags ask for, and gives the exit code. Null results are the
// error.
int show_results(const Arguments *arguments, const proctor_results *results,
                 const proctor_error *error);

// The same, and frees the results.
int conclude(const Arguments *arguments, proctor_results *results, const proctor_error *error);

// Splits "KEY=VALUE" or "KEY=@FILE" and hands the two to `use`.
bool each_setting(Words settings,
                  bool (*use)(void *context, const char *key, const void *value, size_t size,
                              proctor_error *error),
                  void *context);

// A whole file, or standard input for "-"; null, having complained, on failure.
char *read_whole(const char *path, size_t *size);
