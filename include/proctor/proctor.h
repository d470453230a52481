// Proctor runs a sandboxed WebAssembly guest under a virtual clock and says what it did wrong.
//
// Errors. Only a failure to set up is an error: the function returns NULL or false and fills the
// proctor_error, which may itself be NULL. Whatever a guest does is a verdict in a report. The
// library never prints or exits.
//
// Ownership. A non-const pointer that is returned is the caller's: free a handle with its _free
// function, which accepts NULL, and text or bytes with free(). A const pointer is lent until its
// handle is freed. Arguments are copied unless a function says that it borrows them.
//
// Threads. Games, plugins and finished scripts may be shared. Any other handle belongs to one
// thread at a time. Guests run on the caller's stack, which needs PROCTOR_STACK_SIZE.
//
// Signals. A guest's trap is caught by handlers for SIGILL, SIGSEGV and SIGFPE, which the first
// load installs and which pass other faults on. A program that replaces them later dies at a trap.
#ifndef PROCTOR_H
#define PROCTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

// Linux's default.
#define PROCTOR_STACK_SIZE ((size_t)8 << 20)

typedef struct {
    char message[2048];
} proctor_error;

// Proctor's version; and several lines on what it speaks and what it runs on.
const char *proctor_version(void);
const char *proctor_version_details(void);

// Go's spelling, "1m2.5s", to nanoseconds.
bool proctor_parse_duration(const char *text, int64_t *nanoseconds);

// A guest's bytes as UTF-8 that a terminal will show and not obey; NULL when out of memory.
char *proctor_clean_text(const void *bytes, size_t size);

// A file of up to 1 GiB, with a terminator after its `size` bytes.
char *proctor_read_file(const char *path, size_t *size, proctor_error *error);

// Replaces a file atomically, making its folders first.
bool proctor_write_file(const char *path, const char *text, proctor_error *error);

// ---- Games ----

typedef struct proctor_game proctor_game;

// `path` is a .wasm file, or a folder to build with TinyGo or cargo. A game that faults or declares
// bad metadata still loads: running it gives the verdict.
proctor_game *proctor_game_load(const char *path, proctor_error *error);
proctor_game *proctor_game_from_bytes(const char *name, const void *bytes, size_t size,
                                      proctor_error *error);
void proctor_game_free(proctor_game *game);

// The metadata as JSON. NULL if the arcade would refuse to load the game, or when out of memory.
char *proctor_game_meta(const proctor_game *game);

// ---- Scripts ----

typedef struct proctor_script proctor_script;

typedef enum {
    PROCTOR_JOIN,
    PROCTOR_LEAVE,
    PROCTOR_INPUT, // types `rune`
    PROCTOR_KEY,
    PROCTOR_WAKE,
    PROCTOR_ADVANCE, // moves the clock by `nanoseconds` and wakes nobody
    PROCTOR_SHOT,    // captures `seats`, or with none everyone in the room, under `name`
    PROCTOR_SNAPSHOT_RESTORE,
    PROCTOR_CLOSE,
} proctor_step_kind;

typedef enum {
    PROCTOR_KEY_ENTER = 1,
    PROCTOR_KEY_BACKSPACE,
    PROCTOR_KEY_ESC,
    PROCTOR_KEY_TAB,
    PROCTOR_KEY_UP,
    PROCTOR_KEY_DOWN,
    PROCTOR_KEY_LEFT,
    PROCTOR_KEY_RIGHT,
    PROCTOR_KEY_CTRL_C,
} proctor_key;

// Set only what the kind uses: (proctor_step){PROCTOR_KEY, .seat = 1, .key = PROCTOR_KEY_UP}.
typedef struct {
    proctor_step_kind kind;
    int seat;
    uint32_t rune;
    proctor_key key;
    int64_t nanoseconds;
    const char *name;
    const int *seats;
    size_t seat_count;
} proctor_step;

// An empty script for the kit's test room: private, as large as the game allows, seed 42.
proctor_script *proctor_script_new(proctor_error *error);

// An empty script for the arcade's room: private, as large as the game allows, with one player
// seated, at the game's own heartbeat.
proctor_script *proctor_script_for_play(const proctor_game *game, proctor_error *error);

// A smoke.yaml; and the one that goes with a game's file or folder.
proctor_script *proctor_script_load(const char *path, proctor_error *error);
proctor_script *proctor_script_beside(const char *game_path, proctor_error *error);
void proctor_script_free(proctor_script *script);

// Sets any top-level key of a scenario from YAML text: ("seed", "7"), ("config", "{mode: hard}").
bool proctor_script_set(proctor_script *script, const char *key, const char *value,
                        proctor_error *error);
bool proctor_script_configure(proctor_script *script, const char *key, const void *value,
                              size_t size, proctor_error *error);
bool proctor_script_add(proctor_script *script, proctor_step step, proctor_error *error);

// As proctor_game_load, but with an empty cache it compiles once, as suits the script's length,
// where loading and then running a long script would compile twice.
proctor_game *proctor_game_load_for(const char *path, const proctor_script *script,
                                    proctor_error *error);

// ---- Reports ----

typedef struct proctor_report proctor_report;

typedef enum { PROCTOR_PASS, PROCTOR_WARN, PROCTOR_FAIL } proctor_status;

typedef struct {
    int64_t index;        // the step, from 0; -1 is the room's start
    const char *callback; // "" for a step that makes none
    int64_t latency_ns;   // real time here
    int64_t work;         // modelled nanoseconds on the arcade
    uint32_t exit;
    uint64_t frames, memory;
    bool faulted;
} proctor_row;

typedef struct {
    const char *name;
    proctor_status status;
    const char *limit, *measured, *detail; // "" where there is none
    int64_t step;
} proctor_verdict;

typedef enum {
    PROCTOR_TEXT,
    PROCTOR_ANSI, // text with colour
    PROCTOR_JSON,
    PROCTOR_SVG,       // screens only
    PROCTOR_ASCIICAST, // a report that was asked to record
    PROCTOR_HTML,
    PROCTOR_JUNIT,
    PROCTOR_GITHUB, // workflow annotations
} proctor_format;

// Runs every step for a row each, the verdicts and the shots. If the script hibernates, the
// restored room is compared with an uninterrupted one.
proctor_report *proctor_run(const proctor_game *game, const proctor_script *script,
                            proctor_error *error);

// Runs for shots, stopping at a fault or a missing frame. With `record`, the report can be
// rendered as an asciicast or HTML.
proctor_report *proctor_smoke(const proctor_game *game, const proctor_script *script, bool record,
                              proctor_error *error);

// The verdicts on loading alone: the handshake and the metadata.
proctor_report *proctor_inspect(const proctor_game *game, proctor_error *error);
void proctor_report_free(proctor_report *report);

// Adds the "leaderboard declared" verdict.
bool proctor_report_require_leaderboard(proctor_report *report, proctor_error *error);

proctor_status proctor_report_status(const proctor_report *report);
uint32_t proctor_report_abi(const proctor_report *report);
const char *proctor_report_meta(const proctor_report *report); // JSON; "null" if there is none
uint64_t proctor_report_peak_memory(const proctor_report *report);
uint64_t proctor_report_callbacks(const proctor_report *report);

// Each returns false past the last. The strings are lent.
bool proctor_report_row(const proctor_report *report, size_t index, proctor_row *row);
bool proctor_report_verdict(const proctor_report *report, size_t index, proctor_verdict *verdict);

// NULL past the last shot.
const char *proctor_report_shot_name(const proctor_report *report, size_t shot);

// As PROCTOR_TEXT, PROCTOR_ANSI or PROCTOR_SVG. NULL if the shot did not capture that seat.
char *proctor_report_shot(const proctor_report *report, size_t shot, int seat,
                          proctor_format format);

// Writes each shot's .ansi and .txt as the kit does, and an .svg if asked. Returns the names of the
// files, one a line.
char *proctor_report_write_shots(const proctor_report *report, const char *folder, bool svg,
                                 proctor_error *error);

// NULL when out of memory, or for a format that does not apply.
char *proctor_report_render(const proctor_report *report, proctor_format format);

// ---- A room, one step at a time ----

typedef struct proctor_room proctor_room;

// Starts a room as the script sets it up, and runs none of its steps. Borrows both. With a NULL
// script, the room is that of proctor_script_new.
proctor_room *proctor_room_open(const proctor_game *game, const proctor_script *script,
                                proctor_error *error);

// `row` may be NULL.
bool proctor_room_step(proctor_room *room, proctor_step step, proctor_row *row,
                       proctor_error *error);

// As PROCTOR_TEXT, PROCTOR_ANSI or PROCTOR_SVG. NULL if the seat has had no frame.
char *proctor_room_screen(const proctor_room *room, int seat, proctor_format format);

// Hibernation in two halves. A blob restores into any room of the same module.
void *proctor_room_snapshot(proctor_room *room, size_t *size, proctor_error *error);
bool proctor_room_restore(proctor_room *room, const void *blob, size_t size, proctor_error *error);

// Frees the room and returns the verdicts and shots of all its steps.
proctor_report *proctor_room_finish(proctor_room *room, proctor_error *error);
void proctor_room_free(proctor_room *room);

// ---- Play: a room that remembers its steps ----

typedef struct proctor_session proctor_session;

typedef struct {
    int seats;
    int64_t heartbeat, time, work; // nanoseconds; the work is the last callback's
    uint64_t memory;
    bool over;
    const char *verdict; // the worst so far, or NULL
    const char *log;     // the latest lines, safe to show; lent until the next step
} proctor_play_state;

// Starts a room as the script sets it up, under the arcade's rules. Borrows both.
proctor_session *proctor_session_open(const proctor_game *game, const proctor_script *setup,
                                      proctor_error *error);
void proctor_session_free(proctor_session *session);

bool proctor_session_step(proctor_session *session, proctor_step step, proctor_error *error);

// Moves the clock by one heartbeat, and wakes the game.
bool proctor_session_beat(proctor_session *session, proctor_error *error);

// Undoes the play's last stretch; or replays all of it on another build, which it then borrows in
// the first one's place.
bool proctor_session_rewind(proctor_session *session, int64_t nanoseconds, proctor_error *error);
bool proctor_session_reload(proctor_session *session, const proctor_game *game,
                            proctor_error *error);

void proctor_session_state(proctor_session *session, proctor_play_state *state);
char *proctor_session_screen(const proctor_session *session, int seat, proctor_format format);
proctor_report *proctor_session_report(proctor_session *session, proctor_error *error);

// Takes a last shot, and writes the play as a scenario with its goldens.
bool proctor_session_save(proctor_session *session, const char *path, proctor_error *error);

// ---- Commands ----

// The reports of one command.
typedef struct proctor_results proctor_results;

// Told of each report as it is finished, and now and then of a line of progress; either may be
// NULL. The calls never overlap.
typedef struct {
    void (*finished)(void *context, const proctor_report *report);
    void (*progress)(void *context, const char *line);
    void *context;
} proctor_observer;

// Zero is a default check.
typedef struct {
    bool quick, full, strict, keep_globals, require_leaderboard;
    bool record;         // keep what the HTML report needs
    const int64_t *soak; // the longest that a soak may go on, in nanoseconds; NULL for an hour
    const char *out;     // a folder for a scenario that reproduces each finding
    proctor_observer observer;
} proctor_check_options;

// Judges each game with no script. A game that cannot be loaded gets a report that says so.
proctor_results *proctor_check(const char *const *paths, size_t count,
                               const proctor_check_options *options, proctor_error *error);

// Zero runs every scenario found.
typedef struct {
    const char *const *filters, *const *tags; // a scenario must match one of each that are given
    size_t filter_count, tag_count;
    size_t shard, shards; // from 1; or both 0
    size_t jobs;          // 0 for one for each processor
    bool update, coverage, record;
    bool watch;              // note what proctor_results_are_stale needs
    const char *game, *base; // each may be NULL
    const int64_t *time_budget,
        *memory_budget; // nanoseconds and bytes; NULL for a minute and 4 GiB
    proctor_observer observer;
} proctor_test_options;

// Runs scenario files, and those in folders; with no paths, those under ".". It forks its workers,
// so call it while no other thread is using the library.
proctor_results *proctor_test(const char *const *paths, size_t count,
                              const proctor_test_options *options, proctor_error *error);

// Whether a scenario or a module has changed since proctor_test read it.
bool proctor_results_are_stale(const proctor_results *results);

// Runs one scenario on two builds. Its one report fails if they differ.
proctor_results *proctor_diff(const char *scenario, const char *old_path, const char *new_path,
                              bool record, proctor_error *error);

// Writes a first scenario that the game passes. Refuses to replace a file.
bool proctor_init(const proctor_game *game, const char *path, proctor_error *error);

// The JSON Schema of a scenario; NULL when out of memory.
char *proctor_schema(void);

// Zero searches for a minute.
typedef struct {
    const int64_t *time; // nanoseconds; the search ends at whichever of these comes first
    const uint64_t *runs;
    int64_t seed;
    size_t jobs, shard;       // 0 for one for each processor; and 0 or 1 for the first
    const char *corpus, *out; // each may be NULL; findings then go to "proctor-findings"
    bool keep_globals, strict, blind, coverage, record;
    bool (*should_stop)(void); // polled from any thread; may be NULL
    proctor_observer observer;
} proctor_explore_options;

// Gives a report for each distinct finding.
proctor_results *proctor_explore(const proctor_game *game, const proctor_explore_options *options,
                                 proctor_error *error);

// NULL past the last.
const proctor_report *proctor_results_report(const proctor_results *results, size_t index);

// Why the report's subject could not be judged, or NULL.
const char *proctor_report_error(const proctor_report *report);

// 0 if all passed, 1 if something judged failed, 2 if something could not be judged.
int proctor_results_exit_code(const proctor_results *results);

// As text, this is only the summary: the reports have been rendered as they finished.
char *proctor_results_render(const proctor_results *results, proctor_format format);
void proctor_results_free(proctor_results *results);

// ---- Plugins ----

typedef struct proctor_plugin proctor_plugin;

// A .wasm file, or an Extism manifest named *.json.
proctor_plugin *proctor_plugin_load(const char *path, proctor_error *error);
proctor_plugin *proctor_plugin_from_bytes(const char *name, const void *bytes, size_t size,
                                          proctor_error *error);
// A manifest of any name. `module`, unless NULL, takes the place of its main module.
proctor_plugin *proctor_plugin_load_manifest(const char *path, const char *module,
                                             proctor_error *error);
void proctor_plugin_free(proctor_plugin *plugin);

// A plugin run for real: real files, network, clock and entropy, under a policy.
typedef struct proctor_sandbox proctor_sandbox;

// Zero allows no file and no host. Each list ends with NULL, and may itself be NULL.
typedef struct {
    const char *const *fs, *const *fetch, *const *deny;
    const char *const *arguments, *const *environment; // for WASI; borrowed
    const int64_t *deadline, *memory; // nanoseconds and bytes; NULL for the defaults
    bool few_calls;                   // start quickly instead of running quickly
    bool record;                      // keep what proctor_sandbox_save needs
    // Gets the guest's raw bytes; the level is "stdout", "stderr", or "trace" to "error".
    void (*log)(void *context, const char *level, const void *text, size_t size);
    void *context;
} proctor_sandbox_options;

// Its pointers are lent until the next call, or disposal.
typedef struct {
    const char *verdict; // that it failed, or NULL
    const char *error;   // the plugin's own raw text, or else what went wrong; "" if nothing did
    uint32_t exit;
    const void *output;
    size_t output_size;
    int64_t work;
} proctor_call;

typedef struct {
    const char *host, *guest;
    bool writable;
} proctor_preopen;

typedef struct {
    const char *name;
    uint64_t value;
} proctor_counter;

// Borrows the plugin. The options may be NULL.
proctor_sandbox *proctor_sandbox_open(const proctor_plugin *plugin,
                                      const proctor_sandbox_options *options, proctor_error *error);
bool proctor_sandbox_configure(proctor_sandbox *sandbox, const char *key, const void *value,
                               size_t size, proctor_error *error);

// Returns true even if the plugin fails; `call` says so.
bool proctor_sandbox_call(proctor_sandbox *sandbox, const char *name, const void *input,
                          size_t size, proctor_call *call, proctor_error *error);

// Takes the last call's verdicts, and its denials with the rule that would have allowed each.
proctor_report *proctor_sandbox_report(proctor_sandbox *sandbox, proctor_error *error);

// Each returns false or NULL past the last. Counters outlast disposal.
bool proctor_sandbox_preopen(const proctor_sandbox *sandbox, size_t index,
                             proctor_preopen *preopen);
const char *proctor_sandbox_outbound(const proctor_sandbox *sandbox, size_t index);
bool proctor_sandbox_counter(const proctor_sandbox *sandbox, size_t index,
                             proctor_counter *counter);

// Writes the calls so far as a scenario that replays offline, with credentials left out.
bool proctor_sandbox_save(proctor_sandbox *sandbox, const char *path, proctor_error *error);

// Closes all that the sandbox opened. Doing so again is harmless, and freeing does it too.
void proctor_sandbox_dispose(proctor_sandbox *sandbox);
void proctor_sandbox_free(proctor_sandbox *sandbox);

// ---- Conformance of a sandbox host ----

typedef struct {
    const char *wasm;                                   // the path of the plugin to load
    const char *const *fs, *const *fetch, *const *deny; // each ends with NULL
} proctor_host_request;

// What is lent must last until the handle's next `call`.
typedef struct {
    void *(*create)(void *context, const proctor_host_request *request, proctor_error *error);
    bool (*preopen)(void *handle, size_t index, proctor_preopen *preopen);
    const char *(*outbound)(void *handle, size_t index);
    bool (*counter)(void *handle, size_t index, proctor_counter *counter);
    const char *(*call)(void *handle, const char *name, const char *input); // NULL if it failed
    bool (*dispose)(void *handle, proctor_error *error);
    void (*release)(void *handle); // the last use of a handle, after at least one dispose
    void *context;
} proctor_host;

typedef struct {
    const char *known, *base; // the folder that holds known-divergent/, and a git commit; or NULL
    const int64_t *timeout;   // nanoseconds for an answer; NULL for 10 seconds
    proctor_observer observer;
} proctor_conform_options;

// The host's functions run in forked workers, so that a hang or a crash costs one scenario.
proctor_results *proctor_conform(const char *label, const proctor_host *host,
                                 const proctor_conform_options *options, proctor_error *error);

// The same for a shell command that speaks the host protocol, or with NULL for Proctor's own host.
proctor_results *proctor_conform_command(const char *command,
                                         const proctor_conform_options *options,
                                         proctor_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
