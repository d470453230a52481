#include "arcade/hibernate.h"

#include "arcade/services.h"
#include "engine/image.h"
#include "sandbox/host.h"

#include <zstd.h>

#define SNAPSHOT_MAGIC "proctor snapshot"
#define LARGEST_STATE (20 * MIB)
enum { SNAPSHOT_FORMAT = 1, COMPRESSION_LEVEL = 1 };

// Borrows from the bytes that it was read from.
typedef struct {
    int64_t now, seed;
    int64_t mode, capacity;
    bool ended, closed;
    int64_t input_context, emptied_at;
    uint32_t frame_epoch;
    uint64_t posts;
    Bytes entropy, members, roster, joins, globals;
} Saved;

static void write_roster(Buffer *out, const Roster *roster) {
    buffer_sized(out, bytes_at(roster->seats, roster->count * sizeof *roster->seats), 4);
}

static void write_state(Room *room, Buffer *out) {
    const RoomState *state = &room->state;
    const int64_t numbers[] = {room->sandbox.now,    room->seed,        room->mode,
                               room->capacity,       state->ended,      state->closed,
                               state->input_context, state->emptied_at, state->frame_epoch,
                               (int64_t)state->posts};
    buffer_add(out, bytes_at(numbers, sizeof numbers));
    buffer_add(out, bytes_at(&room->sandbox.entropy, sizeof(Entropy)));
    write_roster(out, &state->members);
    write_roster(out, &state->roster);
    buffer_int(out, room->seats.count * 4, 4);
    EACH(seat, &room->seats) buffer_int(out, seat->joins, 4);
    const Outline *outline = module_outline(room->game->module);
    buffer_int(out, outline->globals.count * sizeof(GlobalValue), 4);
    for (uint32_t i = 0; i < outline->globals.count; i++) {
        GlobalValue value = outline->globals.items[i].saved
                                ? instance_global(room->sandbox.instance, i)
                                : (GlobalValue){{0}};
        buffer_add(out, bytes_at(&value, sizeof value));
    }
}

static bool is_roster(Bytes seats, size_t known_seats) {
    bool seen[MOST_SEATS] = {false};
    Reader reader = reader_of(seats);
    while (reader_more(&reader)) {
        uint16_t seat = read_u16(&reader);
        if (seat >= known_seats || seen[seat]) return false;
        seen[seat] = true;
    }
    return !reader.failed;
}

static bool read_state(const Room *room, Reader *reader, Saved *saved) {
    int64_t numbers[10];
    for (size_t i = 0; i < COUNT(numbers); i++) numbers[i] = read_i64(reader);
    *saved = (Saved){.now = numbers[0],
                     .seed = numbers[1],
                     .mode = numbers[2],
                     .capacity = numbers[3],
                     .ended = numbers[4],
                     .closed = numbers[5],
                     .input_context = (uint8_t)numbers[6],
                     .emptied_at = numbers[7],
                     .frame_epoch = (uint32_t)numbers[8],
                     .posts = (uint64_t)numbers[9]};
    saved->entropy = read_bytes(reader, sizeof(Entropy));
    saved->members = read_sized(reader, 4);
    saved->roster = read_sized(reader, 4);
    saved->joins = read_sized(reader, 4);
    saved->globals = read_sized(reader, 4);
    size_t seats = saved->joins.size / 4;
    return !reader->failed && seats <= MOST_SEATS && is_roster(saved->members, seats) &&
           is_roster(saved->roster, seats) && saved->now >= 0 && saved->mode >= MODE_QUICK &&
           saved->mode <= MODE_SOLO && saved->capacity >= 1 && saved->capacity <= MOST_SEATS &&
           saved->globals.size ==
               module_outline(room->game->module)->globals.count * sizeof(GlobalValue);
}

static void restore_roster(Roster *roster, Bytes seats) {
    bytes_copy(roster->seats, seats);
    roster->count = seats.size / sizeof *roster->seats;
}

static bool restore_host(Room *room, const Saved *saved) {
    RoomState *state = &room->state;
    Reader joins = reader_of(saved->joins);
    if (joins.size >= 4 && !room_seat(room, (int)(joins.size / 4) - 1)) return false;
    EACH(seat, &room->seats) seat->joins = read_u32(&joins), seat->present = false;
    restore_roster(&state->members, saved->members);
    restore_roster(&state->roster, saved->roster);
    for (size_t i = 0; i < state->members.count; i++)
        room->seats.items[state->members.seats[i]].present = true;
    room->seed = saved->seed;
    room->mode = (Mode)saved->mode;
    room->capacity = (int)saved->capacity;
    room->members_wire.size = 0;
    room->sandbox.now = saved->now;
    state->roster_known = true;
    state->ended = saved->ended;
    state->closed = saved->closed;
    state->input_context = saved->input_context;
    state->emptied_at = saved->emptied_at;
    state->posts = saved->posts;
    state->roster_epoch = 0;
    state->announced_epoch = UINT32_MAX;
    // The arcade moves the epoch once as it restores and once as it resumes.
    state->frame_epoch = saved->frame_epoch + 1;
    room_forget_baselines(room);
    return true;
}

static void note_lost(RoomState *state, uint32_t global) {
    for (size_t i = 0; i < state->lost_count; i++)
        if (state->lost_globals[i] == global) return;
    if (state->lost_count < MOST_LOST_GLOBALS) state->lost_globals[state->lost_count++] = global;
}

static void restore_globals(Room *room, Bytes values) {
    const Outline *outline = module_outline(room->game->module);
    for (uint32_t i = 0; i < outline->globals.count; i++) {
        if (!outline->globals.items[i].saved) continue;
        GlobalValue saved, fresh = instance_global(room->sandbox.instance, i);
        memcpy(&saved, values.data + i * sizeof saved, sizeof saved);
        if (room->setup->keep_globals && room->setup->lost_global != i)
            instance_set_global(room->sandbox.instance, i, saved);
        else if (memcmp(&saved, &fresh, sizeof saved) != 0)
            note_lost(&room->state, i);
    }
}

// As the arcade does, this runs the initialiser in the fresh instance before writing over it.
// The memory comes from `old` if there is one, which saves compressing and copying it.
static bool restore(Room *room, const Saved *saved, Instance *old, Bytes memory, Error *error) {
    Sandbox *sandbox = &room->sandbox;
    room->state.dead = true;
    if (!restore_host(room, saved)) return fail_memory(error);
    if (!sandbox_renew(sandbox, error)) return false;
    entropy_seed(&sandbox->entropy, saved->seed);
    const Outcome *outcome = room_prime(room);
    if (!outcome_is_clean(outcome)) {
        room_emit(room,
                  (Event){EVENT_RETURN, NO_SEAT, saved->now, "the restore", .outcome = outcome});
        return true;
    }
    if (!(old ? instance_copy_memory(sandbox->instance, old)
              : instance_load_memory(sandbox->instance, memory)))
        return fail_memory(error);
    bytes_copy(&sandbox->entropy, saved->entropy);
    restore_globals(room, saved->globals);
    room->state.dead = false;
    return true;
}

static Bytes memory_of(const Room *room) {
    Span memory = instance_memory(room->sandbox.instance, MEMORY_GUEST);
    return bytes_at(memory.data, memory.size);
}

bool room_hibernate(Room *room, Error *error) {
    if (room_is_over(room)) return true;
    void_stakes(room);
    room_emit(room, (Event){.kind = EVENT_HIBERNATE, .seat = NO_SEAT});
    room->state.just_hibernated = true;
    if (room->variant.never_restored) return true;
    Buffer state = {0};
    write_state(room, &state);
    Reader reader = reader_of(buffer_bytes(&state));
    Saved saved;
    bool restored = !state.failed && read_state(room, &reader, &saved) ? true : fail_memory(error);
    if (restored) {
        Instance *old = sandbox_exchange(&room->sandbox, NULL);
        restored = restore(room, &saved, old, (Bytes){0}, error);
        instance_free(old);
    }
    buffer_free(&state);
    return restored;
}

bool room_save(Room *room, Buffer *blob, Error *error) {
    if (room->state.dead) return fail(error, "cannot save a room whose guest has faulted");
    Buffer plain = {0};
    write_state(room, &plain);
    buffer_add(&plain, memory_of(room));
    buffer_put(blob, SNAPSHOT_MAGIC);
    buffer_int(blob, SNAPSHOT_FORMAT, 4);
    buffer_add(blob, bytes_at(module_digest(room->game->module), sizeof(Digest)));
    buffer_int(blob, hash_quick(0, buffer_bytes(&plain)), 8);
    size_t room_needed = ZSTD_compressBound(plain.size), size = 0;
    bool saved = !plain.failed && buffer_reserve(blob, room_needed) && !blob->failed;
    if (saved)
        size = ZSTD_compress(blob->data + blob->size, room_needed, plain.data, plain.size,
                             COMPRESSION_LEVEL);
    buffer_free(&plain);
    if (!saved || ZSTD_isError(size)) return fail_memory(error);
    blob->size += size;
    return true;
}

static bool unpack(const Room *room, Bytes blob, Buffer *plain, Error *error) {
    Reader reader = reader_of(blob);
    if (!bytes_are(read_bytes(&reader, strlen(SNAPSHOT_MAGIC)), SNAPSHOT_MAGIC))
        return fail(error, "not a Proctor snapshot");
    uint32_t format = read_u32(&reader);
    Bytes digest = read_bytes(&reader, sizeof(Digest));
    uint64_t checksum = read_int(&reader, 8);
    Bytes packed = read_rest(&reader);
    if (!packed.size) return fail(error, "the snapshot is cut short");
    if (format != SNAPSHOT_FORMAT)
        return fail(error, "the snapshot has format %u; this Proctor reads %d", format,
                    SNAPSHOT_FORMAT);
    if (!bytes_equal(digest, bytes_at(module_digest(room->game->module), sizeof(Digest))))
        return fail(error, "the snapshot is of another module than %s", room->game->path);
    unsigned long long size = ZSTD_getFrameContentSize(packed.data, packed.size);
    if (size > room->sandbox.setup.memory_limit + LARGEST_STATE)
        return fail(error, "the snapshot is damaged");
    if (!buffer_extend(plain, size)) return fail_memory(error);
    return (ZSTD_decompress(plain->data, size, packed.data, packed.size) == size &&
            hash_quick(0, buffer_bytes(plain)) == checksum) ||
           fail(error, "the snapshot is damaged");
}

// Linear memory comes in whole pages and never shrinks.
static bool is_memory(const Room *room, size_t size) {
    return size % WASM_PAGE == 0 && size <= room->sandbox.setup.memory_limit &&
           size / WASM_PAGE >= module_outline(room->game->module)->initial_pages;
}

bool room_restore(Room *room, Bytes blob, Error *error) {
    Buffer plain = {0};
    bool restored = unpack(room, blob, &plain, error);
    Reader reader = reader_of(buffer_bytes(&plain));
    Saved saved;
    if (restored &&
        (!read_state(room, &reader, &saved) || !is_memory(room, reader.size - reader.at)))
        restored = fail(error, "the snapshot is damaged, or its memory is over this room's cap");
    if (restored) {
        void_stakes(room);
        restored = restore(room, &saved, NULL, read_rest(&reader), error);
        // The old guest is gone through no fault of its own, so no later step can be judged.
        sandbox_require_memory(&room->sandbox, restored);
    }
    buffer_free(&plain);
    return restored;
}
