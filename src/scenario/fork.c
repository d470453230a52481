#include "scenario/fork.h"

#include <stdlib.h>

struct Fork {
    const Script *script;
    Room room; // the host's part only
    RuleMemory rules;
    Checkpoint *guest;
    int64_t step, began;
    Lineage *lineage;
    size_t host_bytes;
};

Fork *fork_take(Lineage *lineage, Runner *runner, const Fork *similar) {
    Room *room = runner_room(runner);
    Fork *fork = calloc(1, sizeof *fork);
    if (!fork) return NULL;
    fork->script = runner->script;
    fork->rules = runner->lanes[ROLE_GUEST]->judge.memory;
    fork->step = runner->step;
    fork->began = runner->began;
    fork->lineage = lineage;
    fork->host_bytes = sizeof *fork + room->state.stored_bytes + room->seats.count * sizeof(Frame);
    lineage->bytes += fork->host_bytes;
    fork->guest = checkpoint_take(lineage, room->sandbox.instance, similar ? similar->guest : NULL);
    if (!fork->guest || !room_copy_host(&fork->room, room)) return fork_free(fork), NULL;
    // A frame's hash is worked out on demand, which must not happen once threads share it.
    EACH(seat, &room->seats) {
        if (seat->screen) frame_hash(seat->screen);
    }
    return fork;
}

// Leaves the sandbox with an instance whose memory is no larger than `size`.
static bool fit_instance(Room *room, Spares *spares, size_t size, Error *error) {
    Sandbox *sandbox = &room->sandbox;
    if (instance_memory(sandbox->instance, MEMORY_GUEST).size == size) return true;
    size_t at = 0;
    while (at < SPARE_INSTANCES &&
           !(spares->instances[at] &&
             instance_memory(spares->instances[at], MEMORY_GUEST).size == size))
        at++;
    if (at == SPARE_INSTANCES) {
        at = spares->next++ % SPARE_INSTANCES;
        instance_free(spares->instances[at]);
        spares->instances[at] = NULL;
    }
    spares->instances[at] = sandbox_exchange(sandbox, spares->instances[at]);
    if (sandbox->instance) return true;
    if (!sandbox_renew(sandbox, error)) return false;
    room_prime(room);
    return true;
}

bool fork_rewind(const Fork *fork, Runner *runner, Spares *spares, Error *error) {
    Room *room = runner_room(runner);
    for (Role role = ROLE_REPLAY; role < ROLES; role++) runner_drop_lane(runner, role);
    runner_settle(runner);
    for (Verdict kind = 0; kind < FINDING_KINDS; kind++)
        if (runner->findings[kind].status) finding_clear(&runner->findings[kind]);
    runner->script = fork->script;
    runner->step = fork->step;
    runner->began = fork->began;
    runner->stopped = false;
    runner->lanes[ROLE_GUEST]->judge.memory = fork->rules;
    if (!fit_instance(room, spares, checkpoint_memory_size(fork->guest), error)) return false;
    room->variant = (RoomVariant){0};
    room->sandbox.initialised = true;
    return (checkpoint_restore(fork->guest, room->sandbox.instance) &&
            room_copy_host(room, &fork->room)) ||
           fail_memory(error);
}

void fork_free(Fork *fork) {
    if (!fork) return;
    fork->lineage->bytes -= fork->host_bytes;
    checkpoint_free(fork->guest);
    room_free(&fork->room);
    free(fork);
}

void spares_free(Spares *spares) {
    for (size_t i = 0; i < SPARE_INSTANCES; i++) instance_free(spares->instances[i]);
    *spares = (Spares){0};
}
