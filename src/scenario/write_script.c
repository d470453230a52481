#include "scenario/write_script.h"

#include "base/file.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <time.h>

enum { SHORTEST_FOLDED_RUN = 4 };

const char *path_from(Pool *pool, const char *folder, const char *target) {
    char from[PATH_MAX + 1], to[PATH_MAX];
    if (!folder_make(folder, 0777, NULL) || !realpath(folder, from) || !realpath(target, to))
        return pool_text(pool, bytes_of(target));
    if (from[1]) memcpy(from + strlen(from), "/", 2);
    size_t shared = 0;
    for (size_t i = 0; from[i] && (from[i] == to[i] || (from[i] == '/' && !to[i])); i++)
        if (from[i] == '/') shared = i + 1;
    // With nothing in common but the root, the absolute path is the one that survives a move.
    if (shared == 1) return pool_text(pool, bytes_of(to));
    Buffer path = {0};
    for (const char *at = from + shared; *at; at++) buffer_put(&path, *at == '/' ? "../" : "");
    buffer_put(&path, shared > strlen(to) ? "." : to + shared);
    return pool_take(pool, &path);
}

void write_value(Buffer *out, Bytes value) {
    if (!value.data)
        buffer_put(out, "null");
    else if (text_is_utf8(value))
        text_add_quoted(out, value);
    else
        buffer_put(out, "!!binary \""), text_add_base64(out, value), buffer_byte(out, '"');
}

void write_pairs(Buffer *out, const Pair *pairs, size_t count) {
    buffer_byte(out, '{');
    for (size_t i = 0; i < count; i++) {
        buffer_put(out, i ? ", " : "");
        write_value(out, pairs[i].key);
        buffer_put(out, ": ");
        write_value(out, pairs[i].value);
    }
    buffer_put(out, "}\n");
}

static void write_player(Buffer *out, const Player *player) {
    buffer_printf(out, "  - {kind: %s", player->guest ? "guest" : "member");
    if (player->handle) buffer_put(out, ", handle: "), write_value(out, bytes_of(player->handle));
    if (player->glyph) {
        Colour ink = player->ink, background = player->background;
        buffer_printf(
            out,
            ", character: {glyph: %s, ink: \"#%02x%02x%02x\", bg: \"#%02x%02x%02x\", fallback: %s}",
            text_label(bytes_of(player->glyph)).text, ink.red, ink.green, ink.blue, background.red,
            background.green, background.blue, text_label(bytes_at(&player->fallback, 1)).text);
    }
    buffer_put(out, "}\n");
}

static void write_players(Buffer *out, const RoomSetup *room, size_t seats) {
    size_t described = 0, stored = 0;
    for (size_t seat = 0; seat < MIN(seats, room->players.count); seat++) {
        const Player *player = &room->players.items[seat];
        if (player->handle || player->guest || player->glyph) described = seat + 1;
    }
    if (described) buffer_put(out, "players:\n");
    for (size_t seat = 0; seat < described; seat++) write_player(out, &room->players.items[seat]);
    for (size_t seat = 0; seat < MIN(seats, room->players.count); seat++) {
        const Table *store = &room->players.items[seat].store;
        if (!store->pairs.count) continue;
        buffer_printf(out, "%s  %zu: ", stored++ ? "" : "kv:\n", seat);
        write_pairs(out, store->pairs.items, store->pairs.count);
    }
}

void write_clock(Buffer *out, int64_t clock) {
    struct tm parts;
    char text[32];
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&(time_t){clock / SECOND}, &parts));
    buffer_printf(out, clock % SECOND ? "clock: %s.%09" PRId64 "Z\n" : "clock: %s%.0" PRId64 "Z\n",
                  text, clock % SECOND);
}

void write_limits(Buffer *out, Limits limits) {
    if (limits.deadline == UNSET && limits.shutdown == UNSET && limits.memory == UNSET) return;
    buffer_put(out, "limits:\n");
    if (limits.deadline != UNSET)
        buffer_printf(out, "  deadline: %s\n", duration_label(limits.deadline).text);
    if (limits.shutdown != UNSET)
        buffer_printf(out, "  shutdown: %s\n", duration_label(limits.shutdown).text);
    if (limits.memory != UNSET) buffer_printf(out, "  memory: %" PRId64 "\n", limits.memory);
}

// `used` is how many seats the written file will be seen to use.
static void write_setup(Buffer *out, const Script *script, int64_t seats, int64_t used) {
    const RoomSetup *room = &script->room;
    int64_t capacity = or_default(room->capacity, MAX(room->seats_used, 1));
    buffer_printf(out, "seed: %" PRId64 "\nseats: %" PRId64 "\n", room->seed, seats);
    if (capacity == GAME_MAXIMUM)
        buffer_put(out, "capacity: max\n");
    else if (capacity != MAX(used, 1))
        buffer_printf(out, "capacity: %" PRId64 "\n", capacity);
    if (room->mode != UNSET) buffer_printf(out, "mode: %s\n", mode_names[room->mode]);
    if (room->lifecycle != UNSET)
        buffer_printf(out, "lifecycle: %s\n", lifecycle_names[room->lifecycle]);
    if (room->rules == RULES_KIT) buffer_put(out, "rules: kit\n");
    if (room->keep_globals) buffer_put(out, "keep_globals: true\n");
    if (script->strict) buffer_put(out, "strict: true\n");
    if (script->heartbeat != ARCADE_HEARTBEAT)
        buffer_printf(out, "heartbeat: %s\n", duration_label(script->heartbeat).text);
    if (room->clock != UNSET) write_clock(out, room->clock);
    write_limits(out, room->limits);
    if (room->config.pairs.count)
        buffer_put(out, "config: "),
            write_pairs(out, room->config.pairs.items, room->config.pairs.count);
    write_players(out, room, (size_t)used);
}

static void write_input(Buffer *out, const Step *step) {
    const Input *input = &step->input;
    buffer_put(out, step->seat > 0 ? "{" : "");
    if (!input_is_plain(input)) {
        buffer_printf(out, "raw: {kind: %d, rune: %" PRIu32 ", key: %d", input->kind, input->rune,
                      input->key);
        for (size_t i = 0; i < input->trailing.size; i++)
            buffer_printf(out, "%s%d", i ? ", " : ", trailing: [", input->trailing.data[i]);
        buffer_put(out, input->trailing.size ? "]}" : "}");
    } else if (input->kind == INPUT_KEY) {
        buffer_printf(out, "key: %s", key_names[input->key]);
    } else {
        buffer_printf(out, "rune: %s", text_label(bytes_of(rune_label(input->rune).text)).text);
    }
    if (step->seat > 0) buffer_printf(out, ", seat: %" PRId64 "}", step->seat);
}

static void write_steps(Buffer *out, const Step *steps, size_t count, int indent);

static void write_repeat(Buffer *out, int64_t times, const Step *steps, size_t count, int indent) {
    buffer_printf(out, "%*s- repeat: %" PRId64 "\n%*s  steps:\n", indent, "", times, indent, "");
    write_steps(out, steps, count, indent + 4);
}

static void write_step(Buffer *out, const Step *step, int indent) {
    if (step->kind == STEP_REPEAT) {
        write_repeat(out, step->amount, step->list.items, step->list.count, indent);
        return;
    }
    const Field *field = step_fields;
    while (step_field_kind(field) != step->kind) field++;
    buffer_printf(out, "%*s- ", indent, "");
    if (step->kind == STEP_INPUT)
        write_input(out, step);
    else
        buffer_printf(out, "%s:", field->name);
    if (step->kind == STEP_JOIN || step->kind == STEP_LEAVE)
        buffer_printf(out, " %" PRId64, step->seat);
    if (step->kind == STEP_SHOT) buffer_printf(out, " %.*s", BYTES_FORMAT(step->text));
    if (field->kind == &value_duration)
        buffer_printf(out, " %s", duration_label(step->amount).text);
    if (step->kind == STEP_STORE)
        buffer_printf(out, " %s",
                      !step->amount                ? "ok"
                      : step->amount == STORE_DOWN ? "down"
                      : step->amount == STORE_HUNG ? "hang"
                                                   : duration_label(step->amount).text);
    if (step->kind == STEP_CONFIG)
        buffer_byte(out, ' '), write_pairs(out, step->list.items, step->list.count);
    else
        buffer_byte(out, '\n');
}

static void write_steps(Buffer *out, const Step *steps, size_t count, int indent) {
    for (size_t i = 0, run; i < count; i += run) {
        for (run = 1; i + run < count &&
                      (steps[i].kind == STEP_INPUT || steps[i].kind == STEP_JUMP) &&
                      steps_are_alike(&steps[i], &steps[i + run]);)
            run++;
        if (run < SHORTEST_FOLDED_RUN)
            run = 1, write_step(out, &steps[i], indent);
        else
            write_repeat(out, (int64_t)run, &steps[i], 1, indent);
    }
}

void script_write(Buffer *out, const Script *script, const char *game, const char *why) {
    static const Step none;
    const Step *steps = script->steps.count ? script->steps.items : &none;
    size_t count = script->steps.count;
    int64_t seats = script->room.first_seats;
    for (; count && steps->kind == STEP_JOIN && steps->seat == seats; steps++, count--) seats++;
    if (why) buffer_put(out, "why: "), text_add_quoted(out, bytes_of(why)), buffer_byte(out, '\n');
    if (game)
        buffer_put(out, "game: "), text_add_quoted(out, bytes_of(game)), buffer_byte(out, '\n');
    write_setup(out, script, seats, MAX(seats, seats_joined(steps, count)));
    buffer_put(out, "steps:\n");
    write_steps(out, steps, count, 2);
}
