// A scenario: a setup and its steps. Files, check's plans, explore and play all make these.
#pragma once

#include "arcade/room.h"
#include "scenario/field.h"

enum { MOST_STEPS = 1000000 };

// Which guests a key is for, in Field.only; zero is both.
enum { FOR_GAMES = 1, FOR_PLUGINS };

typedef struct Expectation Expectation;

typedef enum {
    STEP_INPUT, // seat, input
    STEP_TEXT,  // seat, text
    STEP_SEAT,  // seat
    STEP_WAKE,
    STEP_ADVANCE, // amount
    STEP_JUMP,    // amount
    STEP_PAUSE,   // amount
    STEP_SHOT,    // text: its name; list of int64_t: its seats, ascending
    STEP_JOIN,    // seat
    STEP_LEAVE,   // seat
    STEP_CLOSE,
    STEP_HIBERNATE,
    STEP_STORE,  // amount: the delay, STORE_DOWN or STORE_HUNG
    STEP_CONFIG, // list of Pair
    STEP_REPEAT, // amount; list of Step
    STEP_CALL,   // text: the export; input.trailing: its input
    STEP_EXPECT, // expectation
    STEP_UNTIL,  // expectation
} StepKind;

typedef struct {
    StepKind kind;
    int line;
    int64_t seat; // UNSET for the one last chosen
    int64_t amount;
    Input input;
    Bytes text;
    List list;
    const Expectation *expectation;
} Step;

typedef VECTOR(Step) Steps;

// The others only choose or look.
static inline bool step_acts(const Step *step) {
    return step->kind != STEP_SEAT && step->kind != STEP_SHOT && step->kind != STEP_EXPECT;
}

static inline Step step_of(StepKind kind, int64_t amount) {
    return (Step){.kind = kind, .seat = UNSET, .amount = amount};
}
static inline Step seat_step(StepKind kind, int seat) { return (Step){.kind = kind, .seat = seat}; }
static inline Step input_step(int seat, Input input) {
    return (Step){.kind = STEP_INPUT, .seat = seat, .input = input};
}

// A scripted answer to an HTTP request.
typedef struct {
    const char *url, *method, *error;
    int64_t status, after;
    List headers;
    Bytes body;
    bool hang;
} Reply;

// A scripted answer from a host function.
typedef struct {
    const char *name, *module, *error;
    Bytes input, output;
    int64_t value, after;
    bool hang, always;
} ImportReply;

typedef struct proctor_script Script;

struct proctor_script {
    Pool pool;
    const char *path; // null unless it came from a file
    const char *folder;
    const char *name, *why, *skip, *schema;
    List tags;
    const char *game, *plugin; // relative to `folder`
    RoomSetup room;            // a plugin uses its seed, clock, limits and config
    int64_t heartbeat;
    bool pin, strict;
    Policy policy;
    List replies, imports;
    Steps steps;
    bool has_seed, has_seats, has_shot, asserts, names_reconnect;
    unsigned guest; // FOR_GAMES or FOR_PLUGINS once a key has decided it
    Table shot_names;
    size_t step_count, repeat_depth;
};

// With the defaults of a scenario file. Null when out of memory.
Script *script_new(void);

// A script with the same room and no steps. It borrows from `from`. Null when out of memory.
Script *script_like(const Script *from);

// The same with its steps too.
Script *script_copy(const Script *from);

// Whether two steps that act do the same thing.
bool steps_are_alike(const Step *a, const Step *b);

// What a file must hold.
typedef enum { AS_SCENARIO, AS_SMOKE } ScriptUse;

Script *script_load(const char *path, ScriptUse use, Error *error);
Script *script_parse(const char *path, Bytes text, ScriptUse use, Error *error);

// Makes the seat's entry if need be; null when out of memory.
Player *script_player(Script *script, size_t seat);

// Roughly how many callbacks the steps make.
int64_t steps_length(const Step *steps, size_t count, int64_t heartbeat);

// One more than the highest seat that joins.
int64_t seats_joined(const Step *steps, size_t count);

// Puts a shot's seats in order; false if the list is empty or repeats one.
bool shot_sort_seats(List seats);

// Refuses a name that is unsafe in a file name, or taken.
bool script_name_shot(Script *script, Bytes name, Error *error);

// The tables, for the schema.
extern const Field script_fields[], step_fields[], step_companions[];
extern const ValueKind value_steps, value_url;
StepKind step_field_kind(const Field *field);

// Notes that a key is only for one kind of guest, and refuses a mixture.
bool script_claim(Parser *parser, const Node *key, unsigned only);

// The checks on steps that need the whole file.
bool script_check_steps(Parser *parser, const Step *steps, size_t count);
