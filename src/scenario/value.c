// The kinds of single value that a file can hold.
#include "arcade/screen.h"
#include "base/duration.h"
#include "scenario/field.h"
#include "scenario/suggest.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

#define SCALAR "{\"type\": [\"string\", \"number\", \"boolean\"]}"
#define PAIRS                                                                                      \
    "{\"type\": \"object\", \"additionalProperties\": {\"type\": [\"string\", \"number\", "        \
    "\"boolean\", \"null\"]}}"

static bool wrong(Parser *parser, const Node *node, const Field *field, const char *wanted) {
    const char *found = node->kind == NODE_LIST  ? "a list"
                        : node->kind == NODE_MAP ? "a map"
                                                 : "nothing";
    Label text = text_label(node_text(node));
    return parser_refuse(
        parser, node, "\"%s\" needs %s, not %s", field->name, wanted,
        node_text(node).size || (node->kind == NODE_SCALAR && !node->plain) ? text.text : found);
}

// An empty unquoted value is usually text that YAML took for a comment, so it must be written "".
static FIELD_READER(read_bytes_value) {
    if (node->kind != NODE_SCALAR || (node->plain && !node->count))
        return wrong(parser, node, field, "text (quote it if it has # or : in it)");
    *(Bytes *)target = pool_bytes(parser->pool, node_text(node));
    return true;
}

static FIELD_READER(read_text) {
    Bytes text = {0};
    if (!read_bytes_value(parser, node, field, &text)) return false;
    *(const char **)target = (const char *)text.data;
    return (text.size && !memchr(text.data, 0, text.size)) ||
           wrong(parser, node, field, "some text");
}

// A number that is refused is never stored: a script may still be run after a setting has failed.
static bool keep_in_range(Parser *parser, const Node *node, const Field *field, int64_t *target,
                          int64_t value, Label (*label)(int64_t)) {
    if ((!field->least && !field->most) || (value >= field->least && value <= field->most))
        return *target = value, true;
    return wrong(
        parser, node, field,
        label_printf("a value from %s to %s", label(field->least).text, label(field->most).text)
            .text);
}

static Label integer_label(int64_t value) { return label_printf("%" PRId64, value); }
// YAML's integers as the kit reads them: 0x1F, 0o17, 017, 0b11, 1_000, and whole floats.
static bool parse_integer(Bytes text, int64_t *value) {
    char digits[72] = "", *end = digits;
    if (!text.size || text.size >= sizeof digits) return false;
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] != '_') *end++ = (char)text.data[i];
    char *prefix = digits + (*digits == '-' || *digits == '+'), *stop;
    int base = prefix[0] != '0' ? 0 : prefix[1] == 'o' ? 8 : prefix[1] == 'b' ? 2 : 0;
    if (base) prefix[1] = '0';
    errno = 0;
    *value = strtoll(digits, &stop, base);
    if (stop == end && stop > digits) return !errno;
    double real = strtod(digits, &stop);
    if (stop != end || stop == digits || !(fabs(real) < 0x1p53) || real != trunc(real))
        return false;
    *value = (int64_t)real;
    return true;
}

static FIELD_READER(read_integer) {
    int64_t value;
    if (!parse_integer(node_text(node), &value))
        return wrong(parser, node, field, "a whole number");
    return keep_in_range(parser, node, field, target, value, integer_label);
}

static FIELD_READER(read_duration) {
    int64_t value;
    if (!duration_parse(node_text(node), &value))
        return wrong(parser, node, field, "a duration such as 50ms or 1m2.5s");
    return keep_in_range(parser, node, field, target, value, duration_label);
}

static FIELD_READER(read_size) {
    static const char *const units[] = {"", "B", "KiB", "MiB", "GiB", "KB", "MB", "GB", NULL};
    static const double sizes[] = {1, 1, 0x1p10, 0x1p20, 0x1p30, 1e3, 1e6, 1e9};
    const char *text = node->kind == NODE_SCALAR ? node->text : "";
    char *end;
    double number = strtod(text, &end);
    int unit = text_lookup(text_trim(bytes_of(end)), units);
    if (end == text || unit < 0 || !(number >= 0 && number * sizes[unit] < 0x1p53))
        return wrong(parser, node, field, "a size such as 65536 or 4MiB");
    return keep_in_range(parser, node, field, target, (int64_t)(number * sizes[unit]), bytes_label);
}

// RFC 3339, a date alone, or Unix seconds.
static bool parse_instant(const char *text, int64_t *instant) {
    if (duration_parse(bytes_of(label_printf("%ss", text).text), instant) &&
        !text[strspn(text, "0123456789.")])
        return true;
    struct tm parts = {0};
    const char *rest = strptime(text, "%Y-%m-%d", &parts);
    int64_t fraction = 0;
    if (rest && *rest) rest = strchr("Tt ", *rest) ? strptime(rest + 1, "%H:%M:%S", &parts) : NULL;
    if (rest && *rest == '.') {
        int size = 1 + (int)strspn(rest + 1, "0123456789");
        rest = duration_parse(bytes_of(label_printf("%.*ss", size, rest).text), &fraction)
                   ? rest + size
                   : NULL;
    }
    if (rest && *rest) rest = strptime(rest, "%z", &parts);
    if (!rest || *rest) return false;
    int day = parts.tm_mday;
    int64_t zone = parts.tm_gmtoff, seconds = timegm(&parts) - zone;
    *instant = saturating_add(saturating_multiply(seconds, SECOND), fraction);
    return parts.tm_mday == day && *instant >= 0 && *instant < INT64_MAX;
}

static FIELD_READER(read_instant) {
    int64_t instant;
    if (node->kind == NODE_SCALAR && parse_instant(node->text, &instant))
        return *(int64_t *)target = instant, true;
    return wrong(parser, node, field, "an instant from 1970 to 2262, such as 2026-01-31T12:00:00Z");
}

static FIELD_READER(read_rune) {
    Bytes text = node_text(node);
    *(int64_t *)target = text.size ? text_next_rune(&text) : 0;
    return (*(int64_t *)target && !text.size) ||
           wrong(parser, node, field, "exactly one character");
}

static FIELD_READER(read_choice) {
    int place = node_text(node).size ? text_lookup(node_text(node), field->names) : -1;
    if (place >= 0) return *(int64_t *)target = place, true;
    Suggestion suggestion = {.typed = node_text(node)};
    for (const char *const *name = field->names; *name; name++)
        suggestion_offer(&suggestion, *name);
    return parser_refuse(parser, node, "unknown %s %s; %s", field->name,
                         text_label(node_text(node)).text, suggestion_text(&suggestion));
}

static FIELD_READER(read_truth) {
    static const char *const spellings[] = {"false", "true", "no", "yes", "off", "on", NULL};
    int found = text_lookup(node_text(node), spellings);
    *(int64_t *)target = found % 2;
    return found >= 0 || wrong(parser, node, field, "true or false");
}

static FIELD_READER(read_flag) {
    int64_t truth;
    if (!read_truth(parser, node, field, &truth)) return false;
    *(bool *)target = truth;
    return true;
}

static FIELD_READER(read_colour) {
    static const char *const unset[] = {"none", "default", NULL};
    Bytes text = node_text(node);
    *(int64_t *)target = NO_COLOUR;
    if (text_lookup(text, unset) >= 0) return true;
    Colour colour;
    if (!colour_parse(text, &colour))
        return wrong(parser, node, field, "a quoted colour such as \"#ffc800\", or none");
    *(int64_t *)target = colour_number(colour);
    return true;
}

static FIELD_READER(read_pairs) {
    if (node->kind != NODE_MAP) return wrong(parser, node, field, "keys and values");
    Pair *pairs = pool_new(parser->pool, Pair, node->count / 2);
    if (!pairs) return fail_memory(parser->error);
    for (size_t i = 0; i < node->count / 2; i++) {
        const Node *key = &node->children[2 * i], *value = key + 1;
        if (value->kind != NODE_SCALAR)
            return parser_refuse(parser, value, "the value of %s must be text; quote it",
                                 text_label(node_text(key)).text);
        pairs[i].key = pool_bytes(parser->pool, node_text(key));
        if (field->kind == &value_settings || !node_is_null(value))
            pairs[i].value = pool_bytes(parser->pool, node_text(value));
    }
    *(List *)target = (List){pairs, node->count / 2, true};
    return true;
}

static FIELD_READER(read_nothing) {
    bool empty = node_is_null(node) || !node->count;
    return empty || parser_refuse(parser, node, "\"%s\" takes no value", field->name);
}

#define NUMBER(reader, schema)                                                                     \
    { reader, sizeof(int64_t), true, schema }

const ValueKind value_text = {read_text, sizeof(char *), false, SCALAR};
const ValueKind value_bytes = {read_bytes_value, sizeof(Bytes), false, SCALAR};
const ValueKind value_integer = NUMBER(read_integer, "{\"type\": \"integer\"}");
const ValueKind value_duration = NUMBER(
    read_duration,
    "{\"type\": [\"string\", \"integer\"], \"pattern\": \"^(0|([0-9.]+(ns|us|µs|ms|s|m|h))+)$\"}");
const ValueKind value_size = NUMBER(read_size, "{\"type\": [\"string\", \"integer\"]}");
const ValueKind value_instant = NUMBER(read_instant, "{\"type\": [\"string\", \"number\"]}");
const ValueKind value_rune =
    NUMBER(read_rune, "{\"type\": [\"string\", \"integer\"], \"minLength\": 1, \"maxLength\": 1}");
const ValueKind value_choice = NUMBER(read_choice, "{}");
const ValueKind value_truth = NUMBER(read_truth, "{\"type\": \"boolean\"}");
const ValueKind value_colour = NUMBER(
    read_colour, "{\"type\": \"string\", \"pattern\": \"^(#[0-9a-fA-F]{6}|none|default)$\"}");
const ValueKind value_flag = {read_flag, sizeof(bool), false, "{\"type\": \"boolean\"}"};
const ValueKind value_pairs = {read_pairs, sizeof(List), false, PAIRS};
const ValueKind value_settings = {read_pairs, sizeof(List), false, PAIRS};
const ValueKind value_nothing = {read_nothing, 0, false, "{\"type\": \"null\"}"};
