#include "arcade/meta.h"

#include "base/reader.h"
#include "base/table.h"

#include <stdio.h>

enum { CONFIG_JSON = 3, LONGEST_LABEL = 16, SHORTEST_HEARTBEAT = 20, LONGEST_HEARTBEAT = 1000 };
enum { KIND_GAME, KIND_CASINO };
enum { TOLERATED, UNLOADABLE };

typedef struct {
    Meta *meta;
    Reader reader;
    Table config_keys;
    bool out_of_memory;
} Decoder;

PRINTF_LIKE(3) static void complain(Decoder *decoder, bool unloadable, const char *format, ...) {
    Meta *meta = decoder->meta;
    if (decoder->reader.failed || meta->unloadable || (*meta->problem && !unloadable)) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(meta->problem, sizeof meta->problem, format, arguments);
    va_end(arguments);
    meta->unloadable = unloadable;
}

static json_t *put(Decoder *decoder, json_t *object, const char *key, json_t *value) {
    int status =
        key ? json_object_set_new(object, key, value) : json_array_append_new(object, value);
    decoder->out_of_memory |= status != 0;
    return status == 0 ? value : NULL;
}

// A key that starts with '?' is left out when its value is empty or zero.
static Bytes take_text(Decoder *decoder, json_t *object, const char *key) {
    Bytes text = read_sized(&decoder->reader, 2);
    bool optional = key && *key == '?';
    if (text.size || !optional) put(decoder, object, optional ? key + 1 : key, json_text(text));
    return text;
}

static uint32_t put_number(Decoder *decoder, json_t *object, const char *key, uint64_t number) {
    if (number || *key != '?')
        put(decoder, object, key + (*key == '?'), json_integer((json_int_t)number));
    return (uint32_t)number;
}

static uint32_t take_number(Decoder *decoder, json_t *object, const char *key, size_t size) {
    return put_number(decoder, object, key, read_int(&decoder->reader, size));
}

static void take_list(Decoder *decoder, const char *key,
                      void (*take_item)(Decoder *, json_t *list)) {
    int count = read_u16(&decoder->reader);
    json_t *list = count ? put(decoder, decoder->meta->json, key, json_array()) : NULL;
    while (count-- && !decoder->reader.failed) take_item(decoder, list);
}

static void take_tag(Decoder *decoder, json_t *list) { take_text(decoder, list, NULL); }

static void take_basics(Decoder *decoder) {
    Meta *meta = decoder->meta;
    Bytes slug = take_text(decoder, meta->json, "slug");
    snprintf(meta->slug, sizeof meta->slug, "%.*s", BYTES_FORMAT(slug));
    if (!slug.size || strspn(meta->slug, "abcdefghijklmnopqrstuvwxyz0123456789-") != slug.size) {
        complain(decoder, UNLOADABLE, "the slug %s is not 1 to 32 of a-z, 0-9 and -",
                 text_label(slug).text);
        *meta->slug = 0;
    }
    take_text(decoder, meta->json, "name");
    take_text(decoder, meta->json, "shortDescription");
    meta->min_players = (int)take_number(decoder, meta->json, "minPlayers", 2);
    meta->max_players = (int)take_number(decoder, meta->json, "maxPlayers", 2);
    if (meta->min_players < 1 || meta->min_players > meta->max_players ||
        meta->max_players > MOST_SEATS)
        complain(decoder, TOLERATED, "the player bounds %d-%d are not a range within 1-%d",
                 meta->min_players, meta->max_players, MOST_SEATS);
    take_list(decoder, "tags", take_tag);
    take_text(decoder, meta->json, "?quickModeLabel");
    take_text(decoder, meta->json, "?soloModeLabel");
    take_text(decoder, meta->json, "?privateInviteLine");
}

static void take_leaderboard(Decoder *decoder) {
    static const struct {
        const char *key;
        uint32_t last;
    } enums[] = {{"direction", 1}, {"aggregation", 1}, {"format", 2}};
    uint8_t flag = read_u8(&decoder->reader);
    if (flag > 1) complain(decoder, TOLERATED, "hasLeaderboard is %d, not 0 or 1", flag);
    decoder->meta->has_leaderboard = flag == 1;
    if (flag != 1) return;
    json_t *board = put(decoder, decoder->meta->json, "leaderboard", json_object());
    take_text(decoder, board, "metricLabel");
    for (size_t i = 0; i < COUNT(enums); i++) {
        uint32_t value = take_number(decoder, board, enums[i].key, 1);
        if (value > enums[i].last)
            complain(decoder, TOLERATED, "the leaderboard's %s is %u; the ABI defines 0 to %u",
                     enums[i].key, value, enums[i].last);
    }
}

static bool is_json(Bytes text) {
    json_t *value = json_loadb((const char *)text.data, text.size,
                               JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
    json_decref(value);
    return value;
}

static void take_config_spec(Decoder *decoder, json_t *list) {
    json_t *spec = put(decoder, list, NULL, json_object());
    Bytes key = take_text(decoder, spec, "key");
    take_text(decoder, spec, "title");
    take_text(decoder, spec, "?description");
    uint32_t type = take_number(decoder, spec, "type", 1);
    take_text(decoder, spec, "?default");
    Bytes schema = take_text(decoder, spec, "?schema");
    const char *problem = !key.size                               ? "is empty"
                          : table_get(&decoder->config_keys, key) ? "is declared twice"
                          : bytes_start_with(key, "host.") ? "has the reserved prefix \"host.\""
                          : type > CONFIG_JSON             ? "has an unknown type"
                          : schema.size && type != CONFIG_JSON
                              ? "has a schema but is not of type json"
                          : schema.size && !is_json(schema) ? "has a schema that is not JSON"
                                                            : NULL;
    if (problem)
        complain(decoder, UNLOADABLE, "the config key %s %s", text_label(key).text, problem);
    else
        decoder->out_of_memory |= !table_set(&decoder->config_keys, key, (Bytes){0});
}

static void take_config(Decoder *decoder) { take_list(decoder, "config", take_config_spec); }

static void take_large_room(Decoder *decoder) {
    Meta *meta = decoder->meta;
    meta->features = take_number(decoder, meta->json, "?ctxFeatures", 4);
    uint32_t heartbeat = take_number(decoder, meta->json, "?heartbeatMS", 2);
    if (heartbeat) meta->heartbeat = heartbeat * MILLISECOND;
    if (heartbeat && (heartbeat < SHORTEST_HEARTBEAT || heartbeat > LONGEST_HEARTBEAT))
        complain(decoder, UNLOADABLE, "the heartbeat of %ums is outside %d-%dms", heartbeat,
                 SHORTEST_HEARTBEAT, LONGEST_HEARTBEAT);
}

static void take_lifecycle(Decoder *decoder) {
    Meta *meta = decoder->meta;
    uint8_t code = read_u8(&decoder->reader);
    meta->lifecycle =
        put_number(decoder, meta->json, "?lifecycle", code > LIFECYCLE_RESIDENT ? 0 : code);
    if (code > LIFECYCLE_RESIDENT)
        complain(decoder, TOLERATED, "the lifecycle is %d; the ABI defines 0 to 2", code);
    if (code == LIFECYCLE_RESIDENT && meta->min_players > 1)
        complain(decoder, TOLERATED, "a resident room runs empty, so it cannot need %d players",
                 meta->min_players);
}

static void take_revision(Decoder *decoder) {
    decoder->meta->wire_revision =
        (int)take_number(decoder, decoder->meta->json, "?wireRevision", 2);
}

static bool is_declared(const Meta *meta, Input input) {
    for (size_t i = 0; i < meta->control_count; i++)
        if (meta->controls[i].rune == input.rune && meta->controls[i].key == input.key) return true;
    return false;
}

static void take_control(Decoder *decoder, json_t *list) {
    Meta *meta = decoder->meta;
    json_t *control = put(decoder, list, NULL, json_object());
    Input input = {.kind = (uint8_t)take_number(decoder, control, "kind", 1)};
    if (input.kind == INPUT_RUNE) input.rune = take_number(decoder, control, "?rune", 4);
    if (input.kind == INPUT_KEY) input.key = (uint8_t)take_number(decoder, control, "?key", 1);
    if (input.kind > INPUT_KEY)
        complain(decoder, UNLOADABLE, "a control has the unknown kind %d", input.kind);
    Bytes label = take_text(decoder, control, "label");
    bool pressable = input.kind == INPUT_RUNE ? (int32_t)input.rune >= ' ' : input_is_plain(&input);
    const char *problem = meta->control_count == MOST_CONTROLS ? "is over the limit of 32 controls"
                          : !pressable               ? "is neither a printable rune nor a named key"
                          : is_declared(meta, input) ? "repeats an earlier control's input"
                          : !label.size              ? "has no label"
                          : text_rune_count(label) > LONGEST_LABEL
                              ? "has a label of more than 16 characters"
                              : NULL;
    if (problem)
        complain(decoder, UNLOADABLE, "the control %s %s", text_label(label).text, problem);
    else
        meta->controls[meta->control_count++] = input;
}

static void take_controls(Decoder *decoder) { take_list(decoder, "controls", take_control); }

static void take_kind(Decoder *decoder) {
    Meta *meta = decoder->meta;
    uint32_t kind = take_number(decoder, meta->json, "?kind", 1);
    meta->payout_multiplier = take_number(decoder, meta->json, "?maxPayoutMultiplier", 4);
    meta->casino = kind == KIND_CASINO;
    if (kind > KIND_CASINO)
        complain(decoder, UNLOADABLE, "the game kind is %u; the ABI defines 0 and 1", kind);
    if (meta->casino != (meta->payout_multiplier > 0))
        complain(decoder, UNLOADABLE,
                 "a casino game, and no other, must declare maxPayoutMultiplier");
}

bool meta_decode(Meta *meta, Bytes payload) {
    // Each came with a wire revision; a payload may end before any of them.
    static void (*const later_sections[])(Decoder *) = {
        take_config, take_large_room, take_lifecycle, take_revision, take_controls, take_kind};
    Decoder decoder = {.meta = meta, .reader = reader_of(payload)};
    meta->json = json_object();
    meta->heartbeat = ARCADE_HEARTBEAT;
    put_number(&decoder, meta->json, "abi", ABI_VERSION);
    take_basics(&decoder);
    take_leaderboard(&decoder);
    for (size_t i = 0; i < COUNT(later_sections) && reader_more(&decoder.reader); i++)
        later_sections[i](&decoder);
    bool cut_short = decoder.reader.failed;
    decoder.reader.failed = false;
    if (cut_short) complain(&decoder, UNLOADABLE, "it is cut short after %zu bytes", payload.size);
    table_free(&decoder.config_keys);
    return !decoder.out_of_memory;
}

void meta_free(Meta *meta) { json_decref(meta->json); }
