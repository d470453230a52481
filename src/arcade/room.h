// One game in one room: roster, clock and services. It emits what happens as events.
#pragma once

#include "arcade/frame.h"
#include "arcade/game.h"
#include "sandbox/plugin.h"

enum { GAME_MAXIMUM = -2, MOST_LOST_GLOBALS = 32 };

#define STORE_DOWN INT64_C(-1)
#define STORE_HUNG INT64_MAX

typedef enum {
    RULES_ARCADE, // only `close` follows `end`, and every join has a new connection token
    RULES_KIT,    // callbacks go on after `end`, and a seat keeps its token
} RoomRules;

typedef struct {
    const char *handle; // null for "seatN"
    bool guest;
    const char *glyph; // null for no character
    Colour ink, background;
    uint8_t fallback;
    Table store;
} Player;

typedef struct {
    int64_t rules;
    int64_t seed, clock;               // the clock may be UNSET
    int64_t mode, lifecycle, capacity; // each may be UNSET, and the capacity GAME_MAXIMUM
    int seats_used;                    // the default capacity
    int64_t first_seats;               // how many join before the first step
    Limits limits;
    Table config;
    VECTOR(Player) players;
    const char *const *environment; // null, as on the arcade, but for check's look at a Go heap
    bool keep_globals;
    int64_t lost_global; // the one that is lost although the rest are kept, or UNSET
} RoomSetup;

// How a control differs from the room that it is compared with.
typedef struct {
    bool never_restored, old_tokens;
} RoomVariant;

typedef struct {
    bool present;
    uint32_t joins;
    Frame *screen;
    Table store;
    int64_t balance, stake;
} Seat;

typedef struct {
    Frame *frame;
    uint32_t epoch;
    bool present;
} Baseline;

typedef struct {
    uint16_t seats[MOST_SEATS + 1]; // a leaver rides at the end
    size_t count;
} Roster;

// The part of a room that plain assignment copies.
typedef struct {
    Roster members, roster; // who is here, and who the last callback was told of
    bool roster_known;
    uint32_t frame_epoch, roster_epoch, announced_epoch;
    bool token_unannounced, just_hibernated;
    bool ended, closed, dead;
    int64_t input_context, emptied_at, store_delay;
    uint64_t posts;
    size_t stored_bytes;
    uint32_t lost_globals[MOST_LOST_GLOBALS];
    size_t lost_count;
} RoomState;

typedef struct {
    const Game *game;
    const RoomSetup *setup;
    RoomVariant variant;
    Mode mode;
    Lifecycle lifecycle;
    int capacity;
    int64_t seed, deadline;
    Sandbox sandbox;
    RoomState state;
    VECTOR(Seat) seats;
    VECTOR(Baseline) baselines; // by roster index
    Baseline broadcast;
    Table config;
    Buffer members_wire, payload;
    bool in_callback;
} Room;

// Fills a zeroed room, which must be freed even on failure. The game must be playable.
bool room_open(Room *room, const Game *game, const RoomSetup *setup, RoomVariant variant, Tier tier,
               Listener listener, Error *error);
void room_free(Room *room);

// Whether the guest will get no more callbacks.
static inline bool room_is_over(const Room *room) { return room->state.dead || room->state.closed; }

bool room_has(const Room *room, int seat);

// Null if the seat has had no frame.
Frame *room_screen(const Room *room, int seat);

// Makes the seat's record if need be; null when out of memory.
Seat *room_seat(Room *room, int seat);

void room_start(Room *room);
void room_wake(Room *room);
void room_close(Room *room);

// Moves the clock forward and wakes nobody.
void room_move_clock(Room *room, int64_t to);

// These return why the arcade would not let that happen, or null.
const char *room_join(Room *room, int seat);
const char *room_leave(Room *room, int seat);
const char *room_input(Room *room, int seat, const Input *input);

// Makes the guest's next frame for every slot a keyframe.
void room_forget_baselines(Room *room);

// Makes an open room of the same game and setup stand where `from` does, guest apart. False when
// out of memory.
bool room_copy_host(Room *to, const Room *from);

// Fills a zeroed room with a copy of everything, guest and all.
bool room_clone(Room *to, Room *from, RoomVariant variant, Listener listener, Error *error);

// Runs the guest's initialiser with nobody listening, as is done before writing over its memory.
const Outcome *room_prime(Room *room);

// The clock at which a seed's scripts start.
int64_t seed_epoch(int64_t seed);
