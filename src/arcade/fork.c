// Exact copies of a room.
#include "arcade/room.h"

#include "engine/image.h"

static bool copy_table(Table *to, const Table *from) {
    table_free(to);
    return table_merge(to, from);
}

static bool copy_seats(Room *to, const Room *from) {
    for (; to->seats.count > from->seats.count; to->seats.count--) {
        frame_assign(&to->seats.items[to->seats.count - 1].screen, NULL);
        table_free(&to->seats.items[to->seats.count - 1].store);
    }
    for (size_t i = 0; i < from->seats.count; i++) {
        if (i == to->seats.count && !vector_push(&to->seats, (Seat){0})) return false;
        Seat *seat = &to->seats.items[i], kept = *seat;
        *seat = from->seats.items[i];
        seat->screen = kept.screen;
        seat->store = kept.store;
        frame_assign(&seat->screen, from->seats.items[i].screen);
        if (!copy_table(&seat->store, &from->seats.items[i].store)) return false;
    }
    return true;
}

static void copy_baseline(Baseline *to, Baseline from) {
    frame_assign(&to->frame, from.frame);
    *to = from;
}

bool room_copy_host(Room *to, const Room *from) {
    to->state = from->state;
    to->setup = from->setup;
    to->lifecycle = from->lifecycle;
    to->deadline = from->deadline;
    to->seed = from->seed;
    to->mode = from->mode;
    to->capacity = from->capacity;
    to->members_wire.size = 0;
    while (to->baselines.count < from->baselines.count)
        if (!vector_push(&to->baselines, (Baseline){0})) return false;
    for (size_t i = 0; i < to->baselines.count; i++)
        copy_baseline(&to->baselines.items[i],
                      i < from->baselines.count ? from->baselines.items[i] : (Baseline){0});
    copy_baseline(&to->broadcast, from->broadcast);
    return copy_seats(to, from) && copy_table(&to->config, &from->config) &&
           sandbox_copy_host(&to->sandbox, &from->sandbox);
}

bool room_clone(Room *to, Room *from, RoomVariant variant, Listener listener, Error *error) {
    if (!room_open(to, from->game, from->setup, variant, from->sandbox.setup.tier, listener, error))
        return false;
    room_prime(to);
    return (instance_copy(to->sandbox.instance, from->sandbox.instance) &&
            room_copy_host(to, from)) ||
           fail_memory(error);
}
