// Takes steps and emits events. Beside the guest it may run controls, which get the same steps and
// differ from it in one way each; a control that parts from the guest is a verdict.
#pragma once

#include "scenario/ledger.h"
#include "scenario/plugin_run.h"
#include "verdict/effects.h"
#include "verdict/judge.h"

typedef struct Runner Runner;

// One or the other.
typedef struct {
    const Game *game;
    const Plugin *plugin;
} Subject;

typedef enum { ROLE_GUEST, ROLE_REPLAY, ROLE_UNINTERRUPTED, ROLE_OLD_TOKENS, ROLES } Role;

typedef struct {
    Runner *runner;
    Room room;
    PluginRun plugin;
    Judge judge;
    Effects effects;
} Lane;

typedef struct {
    VerdictSet verdicts; // the determinism and reconnect verdicts each bring their control
    VerdictSet stop_at;  // stop once one of these fails, unless an `expect` names it
    Tier tier;
    bool lenient;       // a step that the arcade would not allow is skipped, not failed
    bool heedless;      // take no shots and check no expectations; `until` only waits
    int64_t work_limit; // stop once the run has cost this much; 0 for never
    Listener listener;  // hears the guest, not the controls
} RunOptions;

typedef struct {
    int seat;
    Frame *frame;
} Screen;

typedef struct {
    const char *name; // borrowed from the step
    int64_t step;
    int line;
    VECTOR(Screen) screens; // by seat
    bool complete;
} Shot;

void shot_free(Shot *shot);

typedef VECTOR(Shot) Shots;
void shots_free(Shots *shots);

// Whether every seat saw the same.
bool shot_is_uniform(const Shot *shot);

struct Runner {
    Subject subject;
    const Script *script;
    RunOptions options;
    Lane *lanes[ROLES];
    Finding findings[FINDING_KINDS]; // the first of the worst of each
    Tally total;
    int64_t worst_step, began;
    Shots shots;
    Ledger ledger;
    bool stopped;
    bool broken; // Proctor could not go on, for the reason in `error`
    Error error;

    int seat;     // the one last chosen
    int64_t step; // among the top-level steps
    int line;
    // Of the last step that acted:
    Tally recent;
    int64_t step_began;
    Finding breaches[VERDICTS];
    VerdictSet breached, claimed;
};

// Borrows its arguments, and runs none of the guest. Null on failure.
Runner *runner_new(Subject subject, const Script *script, RunOptions options, Error *error);
void runner_free(Runner *runner);

// Judges how the game loaded, starts the room and seats its first players.
void runner_start(Runner *runner);

// Takes the next top-level step. Does nothing once the runner has stopped.
void runner_step(Runner *runner, const Step *step);

// Moves the last step's breaches, but those an `expect` named, into `findings`.
void runner_settle(Runner *runner);

// Starts, takes all of the script's steps and settles.
void runner_run(Runner *runner);

// Whether the guest will get no more calls.
bool runner_is_over(const Runner *runner);
bool runner_has_controls(const Runner *runner);

static inline Room *runner_room(const Runner *runner) { return &runner->lanes[ROLE_GUEST]->room; }

static inline Sandbox *lane_sandbox(Lane *lane) {
    return lane->runner->subject.game ? &lane->room.sandbox : &lane->plugin.box.sandbox;
}

static inline int64_t lane_deadline(const Lane *lane) {
    return lane->runner->subject.game ? lane->room.deadline : lane->plugin.box.deadline;
}

static inline int64_t runner_now(const Runner *runner) {
    return lane_sandbox(runner->lanes[ROLE_GUEST])->now;
}

// The tier that suits a job of so many callbacks.
Tier tier_for(int64_t callbacks);
Tier script_tier(const Script *script);

// For the files of this folder:

// Carries out one primitive step in every lane, and judges it. A wake's amount is its instant.
void runner_act(Runner *runner, const Step *step);

// Records a failure of the step in hand, with the seat's screen, and stops.
PRINTF_LIKE(4)
Finding *runner_fail(Runner *runner, Verdict kind, int seat, const char *format, ...);

// Stops for good, and returns false.
bool runner_run_out_of_memory(Runner *runner);

// Gives a finding the runner's place, and its seat's screen if it has none.
void runner_place(Runner *runner, Finding *finding);

void runner_drop_lane(Runner *runner, Role role);

// Ends the detail of a hibernation finding, when there are any.
#define LOST_GLOBALS_HEADING "\nglobals that the restore lost: "

// Compares the controls with the guest after a step, and turns any difference into a breach.
void compare_lanes(Runner *runner);

// Whether it holds. If not and `why` is given, says what was wanted and what there is.
bool expectation_holds(Runner *runner, const Expectation *expectation, Buffer *why);
