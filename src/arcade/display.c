// Frames: the host's authority over each slot's baseline and epoch. A slot and the screens that
// show it share one frame, so a delta is applied in place and nothing is copied.
#include "arcade/services.h"

#include "engine/work.h"
#include "sandbox/host.h"

enum { BROADCAST_SLOT = MOST_SEATS };

// Says whether the delta is to be applied, and leaves the epoch for the guest in the baseline.
static bool admit(Room *room, Baseline *baseline, Event *event, Delta *delta) {
    event->problem = delta_parse(event->value, delta);
    baseline->present = !event->problem &&
                        (delta->keyframe || (baseline->present && delta->epoch == baseline->epoch));
    baseline->epoch = baseline->present ? delta->epoch : ++room->state.frame_epoch;
    event->kind = baseline->present ? EVENT_FRAME : EVENT_DROPPED;
    return baseline->present;
}

static Frame *apply(Room *room, Baseline *baseline, Delta delta) {
    sandbox_charge(&room->sandbox, WORK_FRAME);
    if (!sandbox_require_memory(&room->sandbox, frame_own(&baseline->frame))) return NULL;
    frame_apply(baseline->frame, delta);
    return baseline->frame;
}

// The arcade has hung up on a leaver, and on everyone by the time of `close`.
static bool is_watching(const Room *room, int seat) {
    return room->setup->rules == RULES_KIT || (room_has(room, seat) && !room->state.closed);
}

static HOST_CALL(send) {
    Room *room = calling_room(sandbox);
    uint64_t slot = arguments[0];
    Event event = {.seat = seat_at(room, slot),
                   .number = (int64_t)slot,
                   .value = kernel_read(sandbox, arguments[1])};
    if (event.seat == NO_SEAT || slot >= BROADCAST_SLOT) return 0;
    while (room->baselines.count <= slot)
        if (!sandbox_require_memory(sandbox, vector_push(&room->baselines, (Baseline){0})))
            return 0;
    Baseline *baseline = &room->baselines.items[slot];
    Delta delta;
    if (admit(room, baseline, &event, &delta)) {
        Frame *unseen = NULL, **screen = is_watching(room, event.seat)
                                             ? &room->seats.items[event.seat].screen
                                             : &unseen;
        frame_assign(screen, NULL);
        if (!(event.frame = apply(room, baseline, delta))) return 0;
        if (screen != &unseen) frame_assign(screen, event.frame);
    }
    room_emit(room, event);
    return baseline->epoch;
}

// Points every member's screen, and every baseline that has been used, at `frame`.
static void share(Room *room, Frame *frame) {
    const Roster *members = &room->state.members;
    for (size_t i = 0; i < members->count; i++)
        if (is_watching(room, members->seats[i]))
            frame_assign(&room->seats.items[members->seats[i]].screen, frame);
    EACH(baseline, &room->baselines) {
        if (!frame) baseline->present = baseline->frame;
        if (baseline->present) frame_assign(&baseline->frame, frame);
        baseline->epoch = room->broadcast.epoch;
    }
}

static HOST_CALL(identical) {
    Room *room = calling_room(sandbox);
    if (!room) return 0;
    Event event = {
        .seat = EVERY_SEAT, .number = BROADCAST_SLOT, .value = kernel_read(sandbox, arguments[0])};
    Delta delta;
    if (admit(room, &room->broadcast, &event, &delta)) {
        share(room, NULL);
        if (!(event.frame = apply(room, &room->broadcast, delta))) return 0;
        share(room, event.frame);
        sandbox_charge(sandbox, (int64_t)room->state.members.count * (int64_t)sizeof(Frame) *
                                    WORK_BULK_BYTE);
    }
    room_emit(room, event);
    return room->broadcast.epoch;
}

const HostEntry display_entries[] = {
    {"send", "II:I", WORK_HOST_CALL, send},
    {"identical", "I:I", WORK_HOST_CALL, identical},
    {0},
};
