// The steps of a scenario.
#include "scenario/expectation.h"
#include "scenario/script.h"

#include <inttypes.h>
#include <stdlib.h>

#define AT(member) offsetof(Step, member)
#define SEAT_RANGE .most = MOST_SEATS - 1

// A step's Field.only holds its kind above the guests that it is for.
#define STEP(kind, guests) .only = (kind) << 2 | (guests)

static FIELD_READER(read_rune) {
    int64_t rune;
    if (!value_rune.read(parser, node, field, &rune)) return false;
    *(Input *)target = rune_input((uint32_t)rune);
    return true;
}

static const char *const key_spellings[] = {"space", "enter",  "backspace", "esc",
                                            "tab",   "up",     "down",      "left",
                                            "right", "ctrl-c", "escape",    NULL};

static FIELD_READER(read_key) {
    int64_t key;
    if (!value_choice.read(parser, node, field, &key)) return false;
    *(Input *)target =
        key == 0 ? rune_input(' ') : key_input(key > KEY_CTRL_C ? KEY_ESCAPE : (uint8_t)key);
    return true;
}

typedef struct {
    int64_t kind, rune, key;
    Bytes trailing;
} RawKeys;

// A number is a code point, unless it is quoted.
static FIELD_READER(read_code_point) {
    bool numeric = node->plain && node->count && node->text[0] >= '0' && node->text[0] <= '9';
    return (numeric ? &value_integer : &value_rune)->read(parser, node, field, target);
}

static FIELD_READER(read_key_code) {
    *(int64_t *)target = text_lookup(node_text(node), key_names);
    return *(int64_t *)target > 0 || value_integer.read(parser, node, field, target);
}

static FIELD_READER(read_byte_string) {
    if (node->kind != NODE_LIST) return value_bytes.read(parser, node, field, target);
    uint8_t *bytes = pool_array(parser->pool, node->count, 1);
    if (!bytes) return fail_memory(parser->error);
    for (size_t i = 0; i < node->count; i++) {
        int64_t byte;
        if (!value_integer.read(parser, &node->children[i], field, &byte)) return false;
        bytes[i] = (uint8_t)byte;
    }
    *(Bytes *)target = bytes_at(bytes, node->count);
    return true;
}

static const ValueKind value_code_point = {read_code_point, sizeof(int64_t), true,
                                           "{\"type\": [\"integer\", \"string\"]}"};
static const ValueKind value_key_code = {read_key_code, sizeof(int64_t), true,
                                         "{\"type\": [\"integer\", \"string\"]}"};
static const ValueKind value_byte_string = {read_byte_string, sizeof(Bytes), false,
                                            "{\"type\": [\"string\", \"array\"]}"};

static const Field raw_fields[] = {
    {"kind", &value_integer, offsetof(RawKeys, kind),
     "0 for a rune, 1 for a key, or any other byte.", .most = UINT8_MAX},
    {"rune", &value_code_point, offsetof(RawKeys, rune), "A code point, or a quoted character.",
     .most = UINT32_MAX},
    {"key", &value_key_code, offsetof(RawKeys, key), "A key's code or name.", .most = UINT8_MAX},
    {"trailing", &value_byte_string, offsetof(RawKeys, trailing),
     "Text, or a list of bytes, to follow the fields.", .most = UINT8_MAX},
    {0},
};

static FIELD_READER(read_raw) {
    RawKeys keys = {0};
    if (!fields_read(parser, node, raw_fields, "\"raw\" key", &keys)) return false;
    *(Input *)target =
        (Input){(uint8_t)keys.kind, (uint8_t)keys.key, (uint32_t)keys.rune, keys.trailing};
    return true;
}

static FIELD_READER(read_store) {
    static const char *const words[] = {"ok", "down", "hang", NULL};
    static const int64_t delays[] = {0, STORE_DOWN, STORE_HUNG};
    int word = text_lookup(node_text(node), words);
    if (word >= 0) *(int64_t *)target = delays[word];
    return word >= 0 || duration_parse(node_text(node), target) ||
           parser_refuse(parser, node, "\"store\" needs ok, down, hang or a duration");
}

static const ValueKind value_rune_input = {read_rune, 0, false,
                                           "{\"type\": [\"string\", \"integer\"]}"};
static const ValueKind value_key_input = {read_key, 0, false, "{}"};
static const ValueKind value_raw_input = {read_raw, 0, false, "{\"type\": \"object\"}"};
static const ValueKind value_store = {read_store, 0, false, "{\"type\": \"string\"}"};

const Field step_fields[] = {
    {"rune", &value_rune_input, AT(input), "Type one character.", STEP(STEP_INPUT, FOR_GAMES)},
    {"key", &value_key_input, AT(input), "Press a named key.", .names = key_spellings,
     STEP(STEP_INPUT, FOR_GAMES)},
    {"text", &value_bytes, AT(text), "Type each character.", STEP(STEP_TEXT, FOR_GAMES)},
    {"raw", &value_raw_input, AT(input), "Send an input exactly as given.", .fields = raw_fields,
     STEP(STEP_INPUT, FOR_GAMES)},
    {"seat", &value_integer, AT(seat), "Choose who types, and whose screen is read.", SEAT_RANGE,
     STEP(STEP_SEAT, FOR_GAMES)},
    {"wake", &value_nothing, 0, "Wake once, without moving the clock.", STEP(STEP_WAKE, FOR_GAMES)},
    {"advance", &value_duration, AT(amount), "Move the clock, firing every heartbeat.", .least = 1,
     .most = LONGEST_LIMIT, STEP(STEP_ADVANCE, 0)},
    {"jump", &value_duration, AT(amount), "Move the clock, then wake once.", STEP(STEP_JUMP, 0)},
    {"pause", &value_duration, AT(amount), "Move the clock and wake nobody.", STEP(STEP_PAUSE, 0)},
    {"shot", &value_bytes, AT(text), "Capture the screens under this name.",
     STEP(STEP_SHOT, FOR_GAMES)},
    {"join", &value_integer, AT(seat), "This seat joins, on a new connection.", SEAT_RANGE,
     STEP(STEP_JOIN, FOR_GAMES)},
    {"leave", &value_integer, AT(seat), "This seat leaves.", SEAT_RANGE,
     STEP(STEP_LEAVE, FOR_GAMES)},
    {"close", &value_nothing, 0, "Close the room, or call a plugin's close export.",
     STEP(STEP_CLOSE, 0)},
    {"hibernate", &value_nothing, 0, "Snapshot, restore into a fresh instance and go on.",
     STEP(STEP_HIBERNATE, 0)},
    {"store", &value_store, AT(amount),
     "How the store answers: ok, down, hang, or after a duration.", STEP(STEP_STORE, FOR_GAMES)},
    {"config", &value_pairs, AT(list), "Change settings; null removes one.", STEP(STEP_CONFIG, 0)},
    {"repeat", &value_integer, AT(amount), "Run \"steps\" this many times.", .least = 1,
     .most = INT64_MAX, STEP(STEP_REPEAT, 0)},
    {"call", &value_bytes, AT(text), "Call a plugin's export.", STEP(STEP_CALL, FOR_PLUGINS)},
    {"expect", &value_expectation, AT(expectation), "Assert about the guest now.",
     .fields = expectation_fields, STEP(STEP_EXPECT, 0)},
    {"until", &value_expectation, AT(expectation), "Fire heartbeats until this holds.",
     .fields = expectation_fields, STEP(STEP_UNTIL, FOR_GAMES)},
    {0},
};

// Keys that go beside a step's own; Field.only has a bit for each kind of step that takes one.
const Field step_companions[] = {
    {"seat", &value_integer, AT(seat), "Who types, for this step only.", SEAT_RANGE,
     .only = 1 << STEP_INPUT | 1 << STEP_TEXT},
    {"seats", &value_integer, AT(list), "Whose screens; by default all who are in the room.",
     .many = true, SEAT_RANGE, .only = 1 << STEP_SHOT},
    {"steps", &value_steps, AT(list), "The steps to repeat.", .required = true,
     .only = 1 << STEP_REPEAT},
    {"input", &value_bytes, AT(input.trailing), "The call's input.", .only = 1 << STEP_CALL},

    {0},
};

StepKind step_field_kind(const Field *field) { return field->only >> 2; }

static const Field *named(const Field *fields, const Node *key) {
    while (fields->name && !bytes_are(node_text(key), fields->name)) fields++;
    return fields->name ? fields : NULL;
}

// The key that says what the step is: the first that is not a companion, or else the first.
static const Node *own_key(const Node *map) {
    for (size_t i = 0; i < map->count; i += 2)
        if (!named(step_companions, &map->children[i])) return &map->children[i];
    return map->children;
}

static bool read_companions(Parser *parser, const Node *map, const Node *own, Step *step) {
    for (const Node *key = map->children; key < map->children + map->count; key += 2) {
        if (key == own) continue;
        const Field *field = named(step_companions, key);
        if (!field || !(field->only >> step->kind & 1))
            return parser_refuse(parser, key, "%s does not go with \"%s\"%s",
                                 text_label(node_text(key)).text, own->text,
                                 named(step_fields, key) ? "; start a new step with \"- \"" : "");
        if (!field_read(parser, key + 1, field, step)) return false;
    }
    return true;
}

static int ascending(const void *a, const void *b) {
    return (int)(*(const int64_t *)a - *(const int64_t *)b);
}

static bool check_shot(Parser *parser, const Node *own, Step *step) {
    Script *script = parser->context;
    if (script->repeat_depth)
        return parser_refuse(
            parser, own,
            "a shot cannot be inside a repeat: it would be taken under one name many times");
    if (!script_name_shot(script, step->text, parser->error)) return parser_locate(parser, own + 1);
    return shot_sort_seats(step->list) ||
           parser_refuse(parser, own, "a shot's seats must be listed once each");
}

bool shot_sort_seats(List list) {
    int64_t *seats = (int64_t *)list.items;
    if (list.count) qsort(seats, list.count, sizeof *seats, ascending);
    for (size_t i = 1; i < list.count; i++)
        if (seats[i] == seats[i - 1]) return false;
    return list.count || !list.given;
}

static bool check_step(Parser *parser, const Node *own, Step *step) {
    Script *script = parser->context;
    if (step->kind == STEP_JOIN)
        script->room.seats_used = (int)MAX(script->room.seats_used, step->seat + 1);
    if (step->kind == STEP_TEXT && !step->text.size)
        return parser_refuse(parser, own, "\"text\" needs something to type");
    if (step->kind == STEP_REPEAT && !step->list.given)
        return parser_refuse(parser, own, "\"repeat\" needs \"steps\" beside it");
    if (step->kind == STEP_EXPECT && step->expectation->within != UNSET)
        return parser_refuse(parser, own, "\"within\" goes with \"until\", not \"expect\"");
    script->asserts |= step->kind == STEP_EXPECT || step->kind == STEP_UNTIL;
    return step->kind != STEP_SHOT || check_shot(parser, own, step);
}

static bool read_step(Parser *parser, const Node *node, Step *step) {
    Script *script = parser->context;
    if (++script->step_count > MOST_STEPS)
        return parser_refuse(parser, node, "more than %d steps; use \"repeat\"", MOST_STEPS);
    if (node->kind != NODE_MAP || !node->count)
        return named(step_fields, node)
                   ? parser_refuse(parser, node, "a step needs a colon: \"- %s:\"", node->text)
                   : parser_refuse(parser, node,
                                   "a step is a key and a value, such as \"- key: enter\"");
    const Node *own = own_key(node);
    const Field *field = field_find(parser, own, step_fields, "step");
    if (!field || !script_claim(parser, own, field->only & 3)) return false;
    *step = (Step){.kind = step_field_kind(field), .line = own->line, .seat = UNSET};
    script->repeat_depth += step->kind == STEP_REPEAT;
    bool read =
        field_read(parser, own + 1, field, step) && read_companions(parser, node, own, step);
    script->repeat_depth -= step->kind == STEP_REPEAT;
    return read && check_step(parser, own, step);
}

static FIELD_READER(read_steps) {
    if (node->kind != NODE_LIST || !node->count)
        return parser_refuse(parser, node, "\"steps\" needs a list of at least one step");
    if (((Script *)parser->context)->repeat_depth > DEEPEST_NESTING)
        return parser_refuse(parser, node, "nested more than %d deep", DEEPEST_NESTING);
    Step *steps = pool_new(parser->pool, Step, node->count);
    if (!steps) return fail_memory(parser->error);
    for (size_t i = 0; i < node->count; i++)
        if (!read_step(parser, &node->children[i], &steps[i])) return false;
    *(List *)target = (List){steps, node->count, true};
    return true;
}

const ValueKind value_steps = {
    read_steps, sizeof(List), false,
    "{\"type\": \"array\", \"minItems\": 1, \"items\": {\"$ref\": \"#/definitions/step\"}}"};

static int64_t highest_seat(const Step *step) {
    if (step->kind == STEP_SHOT && step->list.count)
        return ((const int64_t *)step->list.items)[step->list.count - 1];
    return step->expectation ? step->expectation->seat : step->seat;
}

bool script_check_steps(Parser *parser, const Step *steps, size_t count) {
    const Script *script = parser->context;
    for (const Step *step = steps; step < steps + count; step++) {
        Node at = {.line = step->line, .column = 1};
        if (highest_seat(step) >= script->room.seats_used)
            return parser_refuse(parser, &at,
                                 "seat %" PRId64 " never joins; \"seats\" is %" PRId64
                                 ", and they count from 0",
                                 highest_seat(step), script->room.first_seats);
        if (step->kind == STEP_ADVANCE && step->amount % script->heartbeat &&
            script->guest != FOR_PLUGINS)
            return parser_refuse(parser, &at, "advance %s is not a multiple of the %s heartbeat",
                                 duration_label(step->amount).text,
                                 duration_label(script->heartbeat).text);
        if (step->kind == STEP_REPEAT &&
            !script_check_steps(parser, step->list.items, step->list.count))
            return false;
    }
    return true;
}
