#include "arcade/context.h"

enum { ROSTER_FULL = 0xFFFE, ROSTER_UNCHANGED = 0xFFFF };

static void write_text(Buffer *out, const char *text) {
    buffer_sized(out, bytes_first(bytes_of(text), UINT16_MAX), 2);
}

static void write_character(Buffer *out, const Player *player) {
    write_text(out, player->glyph ? player->glyph : "");
    buffer_add(out, bytes_after(bytes_at(&player->ink, sizeof(Colour)), 1));
    buffer_add(out, bytes_after(bytes_at(&player->background, sizeof(Colour)), 1));
    buffer_byte(out, player->fallback);
}

static void write_member(const Room *room, Buffer *out, unsigned seat) {
    static const Player plain;
    const RoomSetup *setup = room->setup;
    const Player *player = seat < setup->players.count ? &setup->players.items[seat] : &plain;
    unsigned joins = room->seats.items[seat].joins;
    bool renewed = joins > 1 && setup->rules == RULES_ARCADE && !room->variant.old_tokens;
    write_text(out, player->handle ? player->handle : label_printf("seat%u", seat).text);
    write_text(out, label_printf("seat-%u", seat).text);
    write_text(
        out,
        (renewed ? label_printf("conn-%u-%u", seat, joins) : label_printf("conn-%u", seat)).text);
    buffer_byte(out, !player->guest);
    if (room->game->meta.features & FEATURE_CHARACTER) write_character(out, player);
}

static void write_members(Room *room, Buffer *out) {
    const Roster *roster = &room->state.roster;
    if (!room->members_wire.size) {
        buffer_int(&room->members_wire, roster->count, 2);
        for (size_t i = 0; i < roster->count; i++)
            write_member(room, &room->members_wire, roster->seats[i]);
    }
    buffer_add(out, buffer_bytes(&room->members_wire));
}

void write_context(Room *room, Buffer *out) {
    RoomState *state = &room->state;
    const Meta *meta = &room->game->meta;
    buffer_int(out, (uint64_t)room->sandbox.now, 8);
    buffer_int(out, (uint64_t)room->seed, 8);
    buffer_byte(out, true); // the seed is set
    buffer_byte(out, (uint8_t)room->mode);
    buffer_int(out, (uint64_t)room->capacity, 2);
    buffer_int(out, (uint64_t)MIN(MAX(meta->min_players, 1), room->capacity), 2);
    bool by_epoch = meta->features & FEATURE_ROSTER_EPOCH;
    // A restore announces the roster afresh, so a control must learn of new tokens then too.
    bool full = !by_epoch || state->announced_epoch != state->roster_epoch ||
                (state->just_hibernated && state->token_unannounced);
    state->token_unannounced &= !full;
    state->just_hibernated = false;
    if (by_epoch) {
        buffer_int(out, full ? ROSTER_FULL : ROSTER_UNCHANGED, 2);
        buffer_int(out, state->roster_epoch, 4);
        state->announced_epoch = state->roster_epoch;
    }
    if (full) write_members(room, out);
    buffer_byte(out, state->ended);
}

void write_input(Buffer *out, const Input *input) {
    buffer_byte(out, input->kind);
    buffer_int(out, input->rune, 4);
    buffer_byte(out, input->key);
    buffer_add(out, input->trailing);
}

Input read_input(Bytes bytes) {
    Reader reader = reader_of(bytes);
    Input input = {.kind = read_u8(&reader)};
    input.rune = read_u32(&reader);
    input.key = read_u8(&reader);
    input.trailing = read_rest(&reader);
    return input;
}
