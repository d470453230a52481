
#include "scenario/script.h"

#include <ctype.h>
#include <stdlib.h>

enum { LONGEST_SHOT_NAME = 200 };

Script *script_new(void) {
    Script *script = malloc(sizeof *script);
    if (script)
        *script = (Script){.folder = ".",
                           .heartbeat = ARCADE_HEARTBEAT,
                           .room = {.first_seats = 1,
                                    .clock = UNSET,
                                    .mode = UNSET,
                                    .lifecycle = UNSET,
                                    .capacity = UNSET,
                                    .limits = NO_LIMITS,
                                    .lost_global = UNSET}};
    return script;
}

Player *script_player(Script *script, size_t seat) {
    while (script->room.players.count <= seat)
        if (!vector_push(&script->room.players, (Player){0})) return NULL;
    return &script->room.players.items[seat];
}

Script *script_like(const Script *from) {
    Script *script = script_new();
    if (!script) return NULL;
    RoomSetup empty = script->room;
    script->room = from->room;
    script->room.config = empty.config;
    script->room.players = empty.players;

    script->heartbeat = from->heartbeat;
    script->strict = from->strict;
    bool copied = table_merge(&script->room.config, &from->room.config);
    for (size_t seat = 0; copied && seat < from->room.players.count; seat++) {
        Player *player = script_player(script, seat);
        if (player) *player = from->room.players.items[seat], player->store = (Table){0};
        copied = player && table_merge(&player->store, &from->room.players.items[seat].store);
    }
    if (copied) return script;
    proctor_script_free(script);
    return NULL;
}

Script *script_copy(const Script *from) {
    Script *script = script_like(from);
    if (!script || vector_assign(&script->steps, &from->steps)) return script;
    proctor_script_free(script);
    return NULL;
}

bool steps_are_alike(const Step *a, const Step *b) {
    return a->kind == b->kind && a->seat == b->seat && a->amount == b->amount &&
           a->list.items == b->list.items && a->input.kind == b->input.kind &&
           a->input.rune == b->input.rune && a->input.key == b->input.key &&
           bytes_equal(a->input.trailing, b->input.trailing);
}

void proctor_script_free(Script *script) {
    if (!script) return;
    EACH(player, &script->room.players) table_free(&player->store);
    free(script->room.players.items);
    table_free(&script->room.config);
    table_free(&script->shot_names);
    policy_free(&script->policy);
    free(script->steps.items);
    pool_free(&script->pool);
    free(script);
}

int64_t seats_joined(const Step *steps, size_t count) {
    int64_t used = 0;
    for (size_t i = 0; i < count; i++) {
        if (steps[i].kind == STEP_JOIN) used = MAX(used, steps[i].seat + 1);
        if (steps[i].kind == STEP_REPEAT)
            used = MAX(used, seats_joined(steps[i].list.items, steps[i].list.count));
    }
    return used;
}

int64_t steps_length(const Step *steps, size_t count, int64_t heartbeat) {
    int64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        const Step *step = &steps[i];
        int64_t own =
            step->kind == STEP_ADVANCE ? step->amount / heartbeat
            : step->kind == STEP_TEXT  ? (int64_t)step->text.size
            : step->kind == STEP_REPEAT
                ? saturating_multiply(step->amount,
                                      steps_length(step->list.items, step->list.count, heartbeat))
                : 1;
        total = saturating_add(total, own);
    }
    return total;
}

bool script_name_shot(Script *script, Bytes name, Error *error) {
    bool safe = name.size && name.size <= LONGEST_SHOT_NAME && isalnum(name.data[0]);
    for (size_t i = 0; safe && i < name.size; i++)
        safe = name.data[i] < 0x80 && (isalnum(name.data[i]) || name.data[i] == '.' ||
                                       name.data[i] == '_' || name.data[i] == '-');
    if (!safe)
        return fail(error,
                    "the shot name %s becomes a file name, so it must be 1 to %d letters, digits, "
                    "'.', '_' or '-', and start with a letter or digit",
                    text_label(name).text, LONGEST_SHOT_NAME);
    if (table_get(&script->shot_names, name))
        return fail(error, "there is already a shot named %s", text_label(name).text);
    if (script->shot_names.pairs.count == MOST_NAMES)
        return fail(error, "more than %d shots", MOST_NAMES);
    script->has_shot = script->asserts = true;
    return table_set(&script->shot_names, name, (Bytes){0}) || fail_memory(error);
}
