// The host functions of the game ABI.
#pragma once

#include "arcade/room.h"

// Fits SandboxSetup.find_import. With no room for an owner, the functions do nothing.
const HostEntry *find_service(void *owner, const Import *import);

// The room whose callback is running, or null.
static inline Room *calling_room(const Sandbox *sandbox) {
    Room *room = sandbox->setup.owner;
    return room && room->in_callback ? room : NULL;
}

// The seat at an index of the running callback's roster, or NO_SEAT.
static inline int seat_at(const Room *room, uint64_t index) {
    return room && index < room->state.roster.count ? room->state.roster.seats[index] : NO_SEAT;
}

static inline void room_emit(const Room *room, Event event) {
    emit(&room->sandbox.setup.listener, event);
}

extern const HostEntry display_entries[], store_entries[];

// Returns every open stake to its owner, as the arcade does across a restore.
void void_stakes(Room *room);
