#include "arcade/room.h"

#include "arcade/context.h"
#include "arcade/services.h"
#include "sandbox/host.h"

#include <stdlib.h>

enum { OPENING_BALANCE = 1000 };

int64_t seed_epoch(int64_t seed) {
    const int64_t year_2000 = 946684800, year = 365 * 24 * HOUR / SECOND;
    return (year_2000 + (seed % year + year) % year) * SECOND;
}

// An admin's host.deadline_ms, as the arcade reads it.
static int64_t configured_deadline(const Table *config) {
    const Bytes *text = table_get(config, bytes_of("host.deadline_ms"));
    int64_t milliseconds;
    if (!text || !text_to_integer(text_trim(*text), &milliseconds) || milliseconds <= 0)
        return ARCADE_DEADLINE;
    return MIN(MAX(milliseconds, 10), 2000) * MILLISECOND;
}

bool room_open(Room *room, const Game *game, const RoomSetup *setup, RoomVariant variant, Tier tier,
               Listener listener, Error *error) {
    room->game = game;
    room->setup = setup;
    room->variant = variant;
    room->seed = setup->seed;
    room->capacity = setup->capacity == UNSET ? MAX(setup->seats_used, 1) : (int)setup->capacity;
    if (room->capacity == GAME_MAXIMUM) room->capacity = game_most_seats(game);
    int seats = MAX(room->capacity, (int)setup->first_seats);
    if (seats > game_most_seats(game))
        return fail(error, "%d seats, but %s allows at most %d", seats, game->meta.slug,
                    game_most_seats(game));
    room->mode = setup->mode != UNSET  ? (Mode)setup->mode
                 : room->capacity == 1 ? MODE_SOLO
                                       : MODE_PRIVATE;
    room->lifecycle =
        setup->lifecycle != UNSET ? (Lifecycle)setup->lifecycle : game->meta.lifecycle;
    room->deadline = or_default(setup->limits.deadline, configured_deadline(&setup->config));
    room->state.emptied_at = UNSET;
    if (!table_merge(&room->config, &setup->config)) return fail_memory(error);
    SandboxSetup sandbox = {.module = game->module,
                            .tier = tier,
                            .memory_limit = (size_t)or_default(setup->limits.memory, ARCADE_MEMORY),
                            .clock = CLOCK_FROZEN,
                            .now = or_default(setup->clock, seed_epoch(setup->seed)),
                            .seed = setup->seed,
                            .environment = setup->environment,
                            .listener = listener,
                            .owner = room,
                            .find_import = find_service};
    return sandbox_open(&room->sandbox, &sandbox, error);
}

void room_free(Room *room) {
    sandbox_close(&room->sandbox);
    EACH(seat, &room->seats) {
        frame_assign(&seat->screen, NULL);
        table_free(&seat->store);
    }
    EACH(baseline, &room->baselines) frame_assign(&baseline->frame, NULL);
    frame_assign(&room->broadcast.frame, NULL);
    free(room->seats.items);
    free(room->baselines.items);
    table_free(&room->config);
    buffer_free(&room->members_wire);
    buffer_free(&room->payload);
}

bool room_has(const Room *room, int seat) {
    return (size_t)seat < room->seats.count && room->seats.items[seat].present;
}

Frame *room_screen(const Room *room, int seat) {
    return (size_t)seat < room->seats.count ? room->seats.items[seat].screen : NULL;
}

Seat *room_seat(Room *room, int seat) {
    for (size_t next; (next = room->seats.count) <= (size_t)seat;) {
        bool made =
            vector_push(&room->seats, (Seat){.balance = OPENING_BALANCE}) &&
            (next >= room->setup->players.count ||
             table_merge(&room->seats.items[next].store, &room->setup->players.items[next].store));
        if (!sandbox_require_memory(&room->sandbox, made)) return NULL;
        room->state.stored_bytes += room->seats.items[next].store.bytes;
    }
    return &room->seats.items[seat];
}

void room_forget_baselines(Room *room) {
    room->state.frame_epoch++;
    room->broadcast.present = false;
    EACH(baseline, &room->baselines) baseline->present = false;
}

// Tells the next callback of the members, and of `seat` last if it is not one. Returns its index.
// Like the arcade, this takes a new connection token alone for no change of roster.
static uint32_t update_roster(Room *room, int seat) {
    RoomState *state = &room->state;
    size_t index = 0, count = state->members.count;
    while (seat != NO_SEAT && index < count && state->members.seats[index] != seat) index++;
    if (seat != NO_SEAT && index == count) state->members.seats[count++] = (uint16_t)seat;
    size_t size = count * sizeof *state->members.seats;
    if (state->roster_known && count == state->roster.count &&
        !memcmp(state->roster.seats, state->members.seats, size))
        return (uint32_t)index;
    memcpy(state->roster.seats, state->members.seats, size);
    state->roster.count = count;
    state->roster_known = true;
    state->roster_epoch++;
    room->members_wire.size = 0;
    room_forget_baselines(room);
    return (uint32_t)index;
}

static void call(Room *room, GameExport export, int seat, const Input *input) {
    Sandbox *sandbox = &room->sandbox;
    if (room->state.dead) return;
    uint32_t index = update_roster(room, seat);
    room->payload.size = 0;
    write_context(room, &room->payload);
    if (seat != NO_SEAT) buffer_int(&room->payload, index, 4);
    size_t own_part = room->payload.size;
    if (input) write_input(&room->payload, input);
    if (!sandbox_require_memory(sandbox, !room->payload.failed && !room->members_wire.failed))
        return;

    Bytes payload = buffer_bytes(&room->payload);
    Event event = {EVENT_CALL, seat, sandbox->now, export_names[export],
                   .value = bytes_after(payload, own_part)};
    emit(&sandbox->setup.listener, event);
    bool has_own_limit = export == EXPORT_CLOSE && room->setup->limits.shutdown != UNSET;
    room->in_callback = true;
    Outcome *outcome = sandbox_call(sandbox, room->game->exports[export], payload,
                                    has_own_limit ? room->setup->limits.shutdown : room->deadline);
    room->in_callback = false;
    outcome->shutting_down =
        has_own_limit || (export == EXPORT_CLOSE && outcome->ending == ENDING_WAITED_OUT);
    room->state.dead = !outcome_is_clean(outcome);
    emit(&sandbox->setup.listener,
         (Event){EVENT_RETURN, seat, sandbox->now, event.name, .outcome = outcome});
}

void room_close(Room *room) {
    if (room->state.closed) return;
    room->state.ended = room->state.closed = true;
    call(room, EXPORT_CLOSE, NO_SEAT, NULL);
}

static void deliver(Room *room, GameExport export, int seat, const Input *input) {
    call(room, export, seat, input);
    if (room->state.ended && room->setup->rules == RULES_ARCADE) room_close(room);
}

const Outcome *room_prime(Room *room) {
    Sandbox *sandbox = &room->sandbox;
    Listener listener = sandbox->setup.listener;
    sandbox->setup.listener = (Listener){0};
    const Outcome *outcome = sandbox_call(sandbox, room->game->exports[EXPORT_ABI], (Bytes){0},
                                          MAX(room->deadline, SECOND));
    sandbox->setup.listener = listener;
    return outcome;
}

void room_start(Room *room) { deliver(room, EXPORT_START, NO_SEAT, NULL); }

void room_wake(Room *room) {
    bool resident = room->lifecycle == LIFECYCLE_RESIDENT && room->setup->rules == RULES_ARCADE;
    if (!room_is_over(room) && (room->state.members.count || resident))
        deliver(room, EXPORT_WAKE, NO_SEAT, NULL);
}

void room_move_clock(Room *room, int64_t to) {
    int64_t abandoned = saturating_add(room->state.emptied_at, ABANDON_GRACE);
    if (room->state.emptied_at != UNSET && to >= abandoned &&
        room->lifecycle == LIFECYCLE_EPHEMERAL && room->setup->rules == RULES_ARCADE) {
        room->sandbox.now = MAX(room->sandbox.now, abandoned);
        room_close(room);
    }
    room->sandbox.now = MAX(room->sandbox.now, to);
}

const char *room_join(Room *room, int seat) {
    RoomState *state = &room->state;
    bool arcade = room->setup->rules == RULES_ARCADE;
    Seat *record = room_is_over(room) ? NULL : room_seat(room, seat);
    if (!record) return NULL;
    if (record->present && arcade) return "is already in the room";
    if (state->members.count >= (size_t)room->capacity && arcade)
        return "cannot join: the room is full";
    if (!record->present) state->members.seats[state->members.count++] = (uint16_t)seat;
    record->present = true;
    record->joins++;
    if (arcade) frame_assign(&record->screen, NULL);
    state->emptied_at = UNSET;
    state->token_unannounced = true;
    room->members_wire.size = 0;
    deliver(room, EXPORT_JOIN, seat, NULL);
    return NULL;
}

static const char *check_present(const Room *room, int seat) {
    return room_has(room, seat) || room->setup->rules == RULES_KIT ? NULL : "is not in the room";
}

const char *room_leave(Room *room, int seat) {
    Roster *members = &room->state.members;
    Seat *record = room_is_over(room) ? NULL : room_seat(room, seat);
    if (!record || check_present(room, seat)) return record ? check_present(room, seat) : NULL;
    size_t kept = 0;
    for (size_t i = 0; i < members->count; i++)
        if (members->seats[i] != seat) members->seats[kept++] = members->seats[i];
    members->count = kept;
    record->present = false;
    if (!kept) room->state.emptied_at = room->sandbox.now;
    deliver(room, EXPORT_LEAVE, seat, NULL);
    return NULL;
}

const char *room_input(Room *room, int seat, const Input *input) {
    if (room_is_over(room) || !room_seat(room, seat)) return NULL;
    const char *refusal = check_present(room, seat);
    if (!refusal) deliver(room, EXPORT_INPUT, seat, input);
    return refusal;
}
