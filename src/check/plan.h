// A plan is a seeded series of rooms. It looks at each room to choose its next step, and the steps
// are kept, so that whatever is found can be shrunk and shown again.
#pragma once

#include "base/random.h"
#include "scenario/announce.h"

// What the plans of one game's check share. They only read it.
typedef struct {
    const Game *game;
    const proctor_check_options *options;
    const Script *smoke; // the game's own smoke.yaml, flattened; or null
    Announcer *announcer;
} Check;

typedef struct {
    const Check *check;
    const char *name;
    Random random;
    Pool pool; // for what steps point to
    Report *report;
    Script *evidence[VERDICTS]; // the script behind each of the report's findings
    bool faulted;               // a room has died, so more of the same would tell nothing

    // The room in hand.
    Script *script;
    Runner *runner;
    RunOptions options; // for the next room
    int64_t work_limit; // for the whole plan
} Plan;

typedef struct {
    const char *name;
    void (*run)(Plan *plan);
} PlanEntry;

// Null-terminated, with the longest first.
extern const PlanEntry plans[];

void plan_idle_soak(Plan *plan);
void plan_input_soak(Plan *plan);

// Plays until the plan has made that many callbacks.
void plan_play_on(Plan *plan, uint64_t callbacks);

// False when out of memory.
bool plan_begin(Plan *plan, const Check *check, const char *name);
void plan_free(Plan *plan);
void plan_report_progress(const Plan *plan);

// Finishes the room in hand, and lends the setup for another, with a fresh seed. Null if the plan
// should stop.
Script *plan_prepare(Plan *plan, Mode mode);

// The same with the room of the game's smoke.yaml.
Script *plan_prepare_smoke(Plan *plan);

// Starts the prepared room and seats that many players, or as many as it holds. False if it is
// already over.
bool plan_start(Plan *plan, int seats);

// Closes the room in hand, as the arcade does in the end, and takes its findings.
void plan_finish(Plan *plan);

// Whether the room in hand can take steps. Every step below does nothing if not.
bool plan_is_live(const Plan *plan);

// A step that the arcade would not allow is left out.
void plan_step(Plan *plan, Step step);

void plan_beats(Plan *plan, int64_t count);

// Joins, then waits as long as a player may be left without a frame, unless one comes.
void plan_join(Plan *plan, int seat);
void plan_await_frames(Plan *plan);

// Roughly `count` callbacks of random input and wakes.
void plan_play(Plan *plan, int count);

int plan_members(const Plan *plan);
int plan_member(const Plan *plan, int index);

// How many players an ordinary room of this game has: at least `wanted`, if it allows.
int plan_usual_seats(const Plan *plan, int wanted);
