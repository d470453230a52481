#include "explore/players.h"

// All are narrow: nearly every game draws a handle a cell to a rune.
static const Player cast[CAST_SIZE] = {
    {"ada", false, "@", {1, 255, 200, 0}, {1, 20, 20, 40}, '@', {{0}, 0}},
    {"Zoë-Åström", true, "☺", {1, 255, 255, 255}, {1, 200, 30, 30}, 'o', {{0}, 0}},
    {"the_longest_handle_in_the_arcade",
     false,
     "λ",
     {1, 0, 0, 0},
     {1, 255, 255, 255},
     'l',
     {{0}, 0}},
    {"Ярослава-Константиновна-Ёлкина", false, "♞", {1, 90, 220, 120}, {1, 0, 0, 0}, 'N', {{0}, 0}},
    {"x", true, "Ω", {1, 10, 10, 10}, {1, 10, 10, 10}, 'O', {{0}, 0}},
    {"guest-0123456789abcdef0123456789abcdef0123456789abcdef0123456789",
     true,
     "&",
     {1, 0, 160, 255},
     {1, 0, 0, 90},
     '&',
     {{0}, 0}},
    {"100%s_sure", false, "★", {1, 255, 0, 255}, {1, 40, 0, 40}, '*', {{0}, 0}},
    {"two words", false, "§", {1, 200, 200, 200}, {1, 60, 60, 60}, 'S', {{0}, 0}},
};

bool cast_players(Script *script, size_t first, int seats) {
    for (size_t seat = 0; seat < (size_t)seats; seat++) {
        Player *player = script_player(script, seat);
        if (!player) return false;
        *player = cast[(first + seat) % CAST_SIZE];
    }
    return true;
}

Script *cast_room(const Game *game, Mode mode, Random *random) {
    Script *script = script_new();
    if (!script) return NULL;
    script->heartbeat = game->meta.heartbeat;
    script->room.first_seats = 0;
    script->room.seed = random_seed(random);
    script->room.mode = mode;
    script->room.capacity = mode == MODE_SOLO ? 1 : GAME_MAXIMUM;
    if (cast_players(script, random_below(random, CAST_SIZE),
                     MIN(game_most_seats(game) + 1, CAST_SIZE)))
        return script;
    proctor_script_free(script);
    return NULL;
}

int64_t random_seed(Random *random) { return (int64_t)random_below(random, 100000); }

Input likely_input(Random *random, const Meta *meta) {
    static const char common[] = "hjklwasd123yn";
    uint64_t roll = random_below(random, 100);
    if (roll < 20 && meta->control_count)
        return meta->controls[random_below(random, meta->control_count)];
    if (roll < 55) return key_input((uint8_t)(KEY_UP + random_below(random, 4)));
    if (roll < 70) return key_input(KEY_ENTER);
    if (roll < 80) return rune_input(' ');
    if (roll < 90) return rune_input((uint32_t)common[random_below(random, sizeof common - 1)]);
    if (roll < 97) return rune_input((uint32_t)('!' + random_below(random, '~' - '!' + 1)));
    return key_input((uint8_t)(KEY_BACKSPACE + random_below(random, 3)));
}

static const uint8_t junk[300] = {0xFF, 1, 2, 3, 0x80, 0, 0x7F, 0xFE};

const Input odd_inputs[] = {
    {INPUT_KEY, KEY_CTRL_C, 0, {0}},
    {INPUT_KEY, 0, 0, {0}},
    {INPUT_KEY, KEY_CTRL_C + 1, 0, {0}},
    {INPUT_KEY, 42, 0, {0}},
    {INPUT_KEY, 128, 0, {0}},
    {INPUT_KEY, 255, 0, {0}},
    {INPUT_KEY + 1, 0, 0, {0}},
    {INPUT_KEY + 1, KEY_ENTER, 'a', {0}},
    {3, KEY_UP, 0, {junk, 8}},
    {128, 200, 0x263A, {0}},
    {255, 255, UINT32_MAX, {0}},
    {INPUT_KEY, KEY_DOWN, 0, {junk, 1}},
    {INPUT_KEY, KEY_LEFT, 0, {junk, sizeof junk}},
    {INPUT_RUNE, 0, 'x', {junk, 8}},
    {INPUT_RUNE, 0, 0xE9, {0}},
    {INPUT_RUNE, 0, 0x416, {0}},
    {INPUT_RUNE, 0, 0x20AC, {0}},
    {INPUT_RUNE, 0, 0x1D11E, {0}},
};

const size_t odd_input_count = COUNT(odd_inputs);

bool room_allows(const Room *room, const Step *step) {
    if (step->kind == STEP_JOIN)
        return !room_has(room, (int)step->seat) &&
               room->state.members.count < (size_t)room->capacity && step->seat < MOST_SEATS;
    return (step->kind != STEP_LEAVE && step->kind != STEP_INPUT) ||
           room_has(room, (int)step->seat);
}
