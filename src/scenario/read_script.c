// The top-level keys of a scenario or smoke.yaml.
#include "arcade/screen.h"
#include "base/file.h"
#include "scenario/script.h"

#include <stdlib.h>

#define AT(member) offsetof(Script, member)
#define LARGEST_MEMORY (INT64_C(4) << 30)

bool script_claim(Parser *parser, const Node *key, unsigned only) {
    Script *script = parser->context;
    if (only && script->guest && only != script->guest)
        return parser_refuse(parser, key, "%s is only for %s, and this scenario is of a %s",
                             text_label(node_text(key)).text,
                             only == FOR_GAMES ? "games" : "plugins",
                             only == FOR_GAMES ? "plugin" : "game");
    if (only) script->guest = only;
    return true;
}

static FIELD_READER(read_config) {
    List pairs;
    Field settings = {.name = field->name, .kind = &value_settings};
    return field_read(parser, node, &settings, &pairs) &&
           (table_add_pairs(target, pairs) || fail_memory(parser->error));
}

static FIELD_READER(read_capacity) {
    *(int64_t *)target = GAME_MAXIMUM;
    return text_equal_folded(node_text(node), "max") ||
           value_integer.read(parser, node, field, target);
}

typedef struct {
    int64_t glyph, ink, background, fallback;
} CharacterKeys;

typedef struct {
    Bytes handle;
    int64_t kind;
    const CharacterKeys *character;
} PlayerKeys;

static const char *const player_kinds[] = {"member", "guest", NULL};

static const Field character_fields[] = {
    {"glyph", &value_rune, offsetof(CharacterKeys, glyph), "One narrow character.",
     .required = true},
    {"ink", &value_colour, offsetof(CharacterKeys, ink), "Its colour."},
    {"bg", &value_colour, offsetof(CharacterKeys, background), "Its background."},
    {"fallback", &value_rune, offsetof(CharacterKeys, fallback),
     "The ASCII stand-in for terminals without UTF-8."},
    {0},
};

static const Field player_fields[] = {
    {"handle", &value_bytes, offsetof(PlayerKeys, handle),
     "The name that players see; by default seatN."},
    {"kind", &value_choice, offsetof(PlayerKeys, kind), "Whether the player has an account.",
     .names = player_kinds},
    {"character", &value_boxed, offsetof(PlayerKeys, character), "The player's arcade character.",
     .fields = character_fields, .size = sizeof(CharacterKeys)},
    {0},
};

static bool read_player(Parser *parser, const Node *node, const Field *field, Player *player) {
    PlayerKeys keys = {0};
    if (node->kind == NODE_SCALAR && !node_is_null(node))
        keys.handle = pool_bytes(parser->pool, node_text(node));
    else if (!fields_read(parser, node, player_fields, "player key", &keys))
        return false;
    if (keys.handle.size > UINT16_MAX)
        return parser_refuse(parser, node, "a handle holds at most %d bytes", UINT16_MAX);
    player->handle = (const char *)keys.handle.data;
    player->guest = keys.kind == 1;
    const CharacterKeys *character = keys.character;
    if (!character) return true;
    if (character->fallback > '~')
        return parser_refuse(parser, node, "a character's fallback must be ASCII");
    player->glyph = pool_printf(parser->pool, "%s", rune_label((uint32_t)character->glyph).text);
    player->ink = colour_of(character->ink);
    player->background = colour_of(character->background);
    player->fallback =
        (uint8_t)or_default(character->fallback, character->glyph <= '~' ? character->glyph : '@');
    return true;
}

static bool read_stored(Parser *parser, const Node *node, const Field *field, Player *player) {
    return node_is_null(node) || read_config(parser, node, field, &player->store);
}

// A list in seat order, or a map from seat numbers.
static bool read_by_seat(Parser *parser, const Node *node, const Field *field,
                         bool (*read)(Parser *, const Node *, const Field *, Player *)) {
    if (node->kind == NODE_SCALAR)
        return parser_refuse(parser, node,
                             "\"%s\" needs a list in seat order, or a map from seat numbers",
                             field->name);
    bool keyed = node->kind == NODE_MAP;
    for (size_t i = keyed; i < node->count; i += 1 + keyed) {
        int64_t seat = (int64_t)i;
        if (keyed && !text_to_integer(node_text(&node->children[i - 1]), &seat))
            return parser_refuse(parser, &node->children[i - 1],
                                 "\"%s\" goes by seat, such as {0: {...}}", field->name);
        if (seat < 0 || seat >= MOST_SEATS)
            return parser_refuse(parser, &node->children[i - keyed], "seats go from 0 to %d",
                                 MOST_SEATS - 1);
        Player *player = script_player(parser->context, (size_t)seat);
        if (!player) return fail_memory(parser->error);
        if (!read(parser, &node->children[i], field, player)) return false;
    }
    return true;
}

static FIELD_READER(read_players) { return read_by_seat(parser, node, field, read_player); }
static FIELD_READER(read_stores) { return read_by_seat(parser, node, field, read_stored); }

static FIELD_READER(read_rule) {
    Script *script = parser->context;
    const char *rule;
    if (!value_text.read(parser, node, field, &rule)) return false;
    bool added = strcmp(field->name, "fs") == 0
                     ? policy_add_file_rule(&script->policy, rule, script->folder, parser->error)
                 : strcmp(field->name, "fetch") == 0
                     ? policy_add_fetch_rule(&script->policy, rule, parser->error)
                     : policy_deny(&script->policy, rule, parser->error);
    return added || parser_locate(parser, node);
}

static FIELD_READER(read_policy) {
    List unused;
    return fields_read(parser, node, field->fields, "policy key", &unused);
}

static FIELD_READER(read_url) {
    Url url;
    if (!url_parse(parser->pool, node_text(node), &url))
        return parser_refuse(parser, node, "%s is not an http or https URL",
                             text_label(node_text(node)).text);
    *(const char **)target = url_text(parser->pool, &url);
    return true;
}

static const ValueKind value_config = {read_config, 0, false, "{\"type\": \"object\"}"};
static const ValueKind value_capacity = {
    read_capacity, 0, false,
    "{\"anyOf\": [{\"type\": \"integer\", \"minimum\": 1}, {\"const\": \"max\"}]}"};
static const ValueKind value_players = {read_players, 0, false,
                                        "{\"type\": [\"array\", \"object\"]}"};
static const ValueKind value_stores = {read_stores, 0, false,
                                       "{\"type\": [\"array\", \"object\"]}"};
static const ValueKind value_rule = {read_rule, 0, false, "{\"type\": \"string\"}"};
static const ValueKind value_policy = {read_policy, 0, false, "{\"type\": \"object\"}"};
const ValueKind value_url = {read_url, sizeof(char *), false, "{\"type\": \"string\"}"};

static const Field limit_fields[] = {
    {"deadline", &value_duration, offsetof(Limits, deadline),
     "For each call: 100ms for a game, 30s for a plugin.", .most = LONGEST_LIMIT},
    {"shutdown", &value_duration, offsetof(Limits, shutdown), "For close; by default the deadline.",
     .most = LONGEST_LIMIT},
    {"memory", &value_size, offsetof(Limits, memory), "32MiB for a game, 256MiB for a plugin.",
     .least = WASM_PAGE, .most = LARGEST_MEMORY},
    {0},
};

static const Field policy_fields[] = {
    {"fs", &value_rule, 0, "Folders to mount, as [rw:]HOST:GUEST.", .many = true},
    {"fetch", &value_rule, 0, "Hosts to allow, as [scheme://]host[:port].", .many = true},
    {"deny", &value_rule, 0, "Capabilities to refuse whatever the rules say.", .many = true,
     .names = capability_names},
    {0},
};

static const Field reply_fields[] = {
    {"url", &value_url, offsetof(Reply, url), "The request that it answers, once.",
     .required = true},
    {"method", &value_text, offsetof(Reply, method), "By default, any."},
    {"status", &value_integer, offsetof(Reply, status), "By default, 200.", .least = 100,
     .most = 999},
    {"headers", &value_settings, offsetof(Reply, headers), "The reply's headers."},
    {"body", &value_bytes, offsetof(Reply, body), "The reply's body."},

    {"after", &value_duration, offsetof(Reply, after), "How long the answer takes."},
    {"hang", &value_flag, offsetof(Reply, hang), "Never answer."},
    {"error", &value_text, offsetof(Reply, error), "Fail as a dead network does, with this text."},
    {0},
};

static const Field import_fields[] = {
    {"name", &value_text, offsetof(ImportReply, name),
     "The host function that it answers for, once.", .required = true},
    {"module", &value_text, offsetof(ImportReply, module), "By default, extism:host/user."},
    {"input", &value_bytes, offsetof(ImportReply, input),
     "Answer only if the first argument points to this text."},
    {"output", &value_bytes, offsetof(ImportReply, output), "Return a pointer to this text."},
    {"value", &value_integer, offsetof(ImportReply, value), "Return this number."},
    {"after", &value_duration, offsetof(ImportReply, after), "How long the answer takes."},
    {"hang", &value_flag, offsetof(ImportReply, hang), "Never answer."},
    {"error", &value_text, offsetof(ImportReply, error), "Trap with this text."},
    {"always", &value_flag, offsetof(ImportReply, always),
     "Answer any number of calls, none included."},
    {0},
};

static const char *const rule_names[] = {"arcade", "kit", NULL};

const Field script_fields[] = {
    {"name", &value_text, AT(name), "What reports call it; by default the file's stem."},
    {"why", &value_text, AT(why), "Shown when it fails."},
    {"tags", &value_text, AT(tags), "For test --tag.", .many = true},
    {"skip", &value_text, AT(skip), "Why it is not run."},
    {"game", &value_text, AT(game), "The game's .wasm file or folder.", .only = FOR_GAMES},
    {"plugin", &value_text, AT(plugin), "The plugin's .wasm file or manifest.",
     .only = FOR_PLUGINS},
    {"seed", &value_integer, AT(room.seed), "Seeds the room and its entropy."},
    {"heartbeat", &value_duration, AT(heartbeat), "The time between wakes; by default 50ms.",
     .least = MICROSECOND, .most = 24 * HOUR},
    {"config", &value_config, AT(room.config), "Settings that the guest can read."},
    {"clock", &value_instant, AT(room.clock),
     "The starting instant; by default it follows from the seed."},
    {"seats", &value_integer, AT(room.first_seats), "How many join before the first step.",
     .most = MOST_SEATS, .only = FOR_GAMES},
    {"players", &value_players, 0, "Each seat's handle, kind and character.", .only = FOR_GAMES},
    {"mode", &value_choice, AT(room.mode), "By default solo for one seat, else private.",
     .names = mode_names, .only = FOR_GAMES},
    {"capacity", &value_capacity, AT(room.capacity), "By default, the seats that the steps use.",
     .least = 1, .most = MOST_SEATS, .only = FOR_GAMES},
    {"kv", &value_stores, 0, "Stored values, by seat.", .only = FOR_GAMES},
    {"lifecycle", &value_choice, AT(room.lifecycle), "By default, what the game declares.",
     .names = lifecycle_names, .only = FOR_GAMES},
    {"rules", &value_choice, AT(room.rules), "Whose room rules to follow.", .names = rule_names,
     .only = FOR_GAMES},
    {"keep_globals", &value_flag, AT(room.keep_globals), "Hibernation saves wasm globals too.",
     .only = FOR_GAMES},
    {"strict", &value_flag, AT(strict), "Warnings fail too."},
    {"limits", &value_record, AT(room.limits), "Time and memory limits.", .fields = limit_fields},
    {"pin", &value_flag, AT(pin), "Pin the run's hash chain."},
    {"policy", &value_policy, 0, "What the plugin may touch.", .fields = policy_fields,
     .only = FOR_PLUGINS},
    {"http", &value_record, AT(replies), "Scripted replies: the only network.", .many = true,
     .fields = reply_fields, .size = sizeof(Reply), .only = FOR_PLUGINS},
    {"imports", &value_record, AT(imports), "Scripted host functions.", .many = true,
     .fields = import_fields, .size = sizeof(ImportReply), .only = FOR_PLUGINS},
    {"steps", &value_steps, 0, "What happens, in order.", .required = true},
    {"$schema", &value_text, AT(schema), "For editors; Proctor ignores it."},
    {0},
};

static bool read_key(Parser *parser, const Node *key, const Node *value) {
    Script *script = parser->context;
    const Field *field = field_find(parser, key, script_fields, "key");
    if (!field || !script_claim(parser, key, field->only)) return false;
    script->has_seed |= field->offset == AT(room.seed);
    script->has_seats |= field->offset == AT(room.first_seats);
    if (field->kind != &value_steps) return field_read(parser, value, field, script);
    List steps;
    if (!field_read(parser, value, field, &steps)) return false;
    EACH_IN(Step, step, steps) {
        if (!vector_push(&script->steps, *step)) return fail_memory(parser->error);
    }
    return true;
}

static bool check_use(Parser *parser, const Node *root, ScriptUse use) {
    const Script *script = parser->context;
    const char *missing = !script->steps.count                    ? "steps"
                          : use == AS_SMOKE && !script->has_seed  ? "seed"
                          : use == AS_SMOKE && !script->has_seats ? "seats"
                                                                  : NULL;
    if (missing) return parser_refuse(parser, root, "\"%s\" is missing", missing);
    if (use == AS_SMOKE && script->guest == FOR_PLUGINS)
        return parser_refuse(parser, root, "a smoke script is for a game, not a plugin");
    if (use == AS_SMOKE && !script->has_shot)
        return parser_refuse(parser, root, "there is no shot step, so nothing would be captured");
    return script->asserts || script->pin ||
           parser_refuse(parser, root,
                         "it asserts nothing: add an expect, until or shot step, or \"pin: true\"");
}

static bool read_root(Script *script, const Document *document, ScriptUse use, Error *error) {
    Parser parser = {document, &script->pool, error, script};
    const Node *root = &document->root;
    script->path = pool_text(&script->pool, bytes_of(document->path));
    script->folder = path_folder(&script->pool, document->path);
    if (root->kind != NODE_MAP)
        return parser_refuse(&parser, root,
                             node_is_null(root)
                                 ? "the file is empty"
                                 : "expected keys and values, such as \"steps: ...\"");
    // These two say which guest it is for, whatever comes before them.
    script->guest = node_get(root, "plugin") ? FOR_PLUGINS : node_get(root, "game") ? FOR_GAMES : 0;
    for (size_t i = 0; i < root->count; i += 2)
        if (!read_key(&parser, &root->children[i], &root->children[i + 1])) return false;
    if (use == AS_SMOKE && !node_get(root, "rules")) script->room.rules = RULES_KIT;
    script->room.seats_used = (int)MAX(script->room.seats_used, script->room.first_seats);
    if (script->room.capacity > 0 && script->room.first_seats > script->room.capacity)
        return parser_refuse(&parser, node_get(root, "capacity"),
                             "the capacity is less than the seats");
    return check_use(&parser, root, use) &&
           script_check_steps(&parser, script->steps.items, script->steps.count) &&
           (!script->pool.failed || fail_memory(error));
}

static Script *script_from(Document *document, bool parsed, ScriptUse use, Error *error) {
    Script *script = parsed ? script_new() : NULL;
    if (parsed && !(script ? read_root(script, document, use, error) : fail_memory(error))) {
        proctor_script_free(script);
        script = NULL;
    }
    document_free(document);
    return script;
}

Script *script_load(const char *path, ScriptUse use, Error *error) {
    Document document = {0};
    return script_from(&document, document_load(&document, path, error), use, error);
}

Script *script_parse(const char *path, Bytes text, ScriptUse use, Error *error) {
    Document document = {0};
    return script_from(&document, document_parse(&document, path, text, error), use, error);
}

Script *proctor_script_load(const char *path, Error *error) {
    return script_load(path, AS_SMOKE, error);
}

static bool set_key(Script *script, const char *key, const char *value, Error *error) {
    Document document = {0};
    Parser parser = {&document, &script->pool, error, script};
    Node name = {.line = 1, .column = 1, .count = strlen(key), .text = key};
    bool set = document_parse(&document, key, bytes_of(value), error) &&
               read_key(&parser, &name, &document.root) &&
               (!script->pool.failed || fail_memory(error));
    script->room.seats_used = (int)MAX(script->room.seats_used, script->room.first_seats);
    document_free(&document);
    return set;
}

// A value may be refused half way through, so it is tried on a copy first.
bool proctor_script_set(Script *script, const char *key, const char *value, Error *error) {
    Script *copy = script_like(script);
    bool fits = copy ? set_key(copy, key, value, error) : fail_memory(error);
    proctor_script_free(copy);
    return fits && set_key(script, key, value, error);
}
