#include "scenario/document.h"

#include "base/file.h"
#include "base/json.h"
#include "base/reader.h"
#include "base/table.h"
#include "base/text.h"

#include <stdlib.h>
#include <yaml.h>

enum { MOST_ANCHORS = 10000, BYTES_PER_NODE = 32, EXCERPT_WIDTH = 100 };

typedef struct {
    Document *document;
    Error *error;
    yaml_parser_t parser;
    yaml_event_t event;
    VECTOR(Node) pending; // children of the collections that are still open
    Table anchors;
    size_t weight;
} Builder;

static Bytes line_of(Bytes source, int number) {
    while (--number > 0) bytes_split(&source, '\n');
    return bytes_split(&source, '\n');
}

static void add_excerpt(Buffer *out, Bytes source, const Node *at) {
    Bytes line = line_of(source, at->line);
    int column = at->column - 1;
    for (; column > EXCERPT_WIDTH / 2 && line.size; column--) text_next_rune(&line);
    line = bytes_first(bytes_split(&line, '\r'), EXCERPT_WIDTH);
    if (line.size && !memchr(line.data, 0, line.size))
        buffer_printf(out, "\n    %.*s\n    %*s^", BYTES_FORMAT(line), MIN(column, EXCERPT_WIDTH),
                      "");
}

void document_complain(const Document *document, const Node *at, Error *error, const char *format,
                       ...) {
    Buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    add_excerpt(&message, text_without_mark(buffer_bytes(&document->source)), at);
    if (message.failed)
        fail_memory(error);
    else
        error_write(error, "%s:%d:%d: %s", document->path, at->line, at->column,
                    buffer_text(&message));
    buffer_free(&message);
}

#define refuse(builder, at, ...)                                                                   \
    (document_complain((builder)->document, at, (builder)->error, __VA_ARGS__), false)

static Node node_at(yaml_mark_t mark) {
    return (Node){.line = (int)mark.line + 1, .column = (int)mark.column + 1, .weight = 1};
}

// libyaml says what it met, which for these is not what to change.
static const char *hint_for(Bytes source, int number) {
    Bytes line = line_of(source, number);
    if (bytes_contain(line, bytes_of("\t"))) return " (indent with spaces, not tabs)";
    if (bytes_start_with(text_trim(line), "```")) return " (remove the Markdown fence)";
    // This joins a key to its value, and it is the next line that no longer fits.
    if (bytes_contain(source, bytes_of(":\u00A0")))
        return " (a no-break space follows a colon; use a plain one)";
    return "";
}

static bool advance(Builder *builder) {
    const yaml_parser_t *parser = &builder->parser;
    yaml_event_delete(&builder->event);
    if (yaml_parser_parse(&builder->parser, &builder->event)) return true;
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem) return fail_memory(builder->error);
    Node at = node_at(parser->problem_mark);
    if (parser->error != YAML_READER_ERROR) {
        Bytes source = text_without_mark(buffer_bytes(&builder->document->source));
        return refuse(builder, &at, "not valid YAML: %s%s", parser->problem,
                      hint_for(source, at.line));
    }
    const Buffer *source = &builder->document->source;
    for (size_t i = 0; i < MIN(parser->problem_offset, source->size); i++)
        at.line += source->data[i] == '\n';
    return refuse(builder, &at, "not UTF-8 text: %s", parser->problem);
}

static int key_order(const void *a, const void *b) {
    const Node *first = a, *second = b;
    int order = bytes_compare(node_text(first), node_text(second));
    return order ? order : first->line - second->line;
}

// Sorts the pairs that it is given, which are a scratch copy.
static bool check_keys(Builder *builder, Node *pairs, size_t count) {
    if (count) qsort(pairs, count / 2, 2 * sizeof *pairs, key_order);
    for (size_t i = 0; i < count; i += 2) {
        if (pairs[i].kind != NODE_SCALAR)
            return refuse(builder, &pairs[i], "a key must be plain text");
        if (i && bytes_equal(node_text(&pairs[i]), node_text(&pairs[i - 2])))
            return refuse(builder, &pairs[i], "the key %s is repeated; it is also on line %d",
                          text_label(node_text(&pairs[i])).text, pairs[i - 2].line);
    }
    return true;
}

// Readers copy what an alias names, so each use counts again.
static bool weigh(Builder *builder, const Node *node, size_t weight) {
    builder->weight += weight;
    return builder->weight <= MOST_NODES ||
           refuse(
               builder, node,
               "more than %d values, counting through aliases and one for every %d bytes of text",
               MOST_NODES, BYTES_PER_NODE);
}

static bool read_node(Builder *builder, Node *node, int depth);

static bool read_collection(Builder *builder, Node *node, int depth) {
    if (depth == DEEPEST_NESTING)
        return refuse(builder, node, "nested more than %d deep", DEEPEST_NESTING);
    size_t first = builder->pending.count;
    for (Node child;;) {
        if (!advance(builder)) return false;
        if (builder->event.type == YAML_SEQUENCE_END_EVENT ||
            builder->event.type == YAML_MAPPING_END_EVENT)
            break;
        if (!read_node(builder, &child, depth + 1)) return false;
        if (!vector_push(&builder->pending, child)) return fail_memory(builder->error);
        node->weight += child.weight;
        if (node->kind == NODE_MAP && builder->pending.count - first > 2 * MOST_NAMES)
            return refuse(builder, &child, "more than %d keys in one map", MOST_NAMES);
    }
    node->count = builder->pending.count - first;
    builder->pending.count = first;
    if (!node->count) return true;
    Node *children = pool_new(&builder->document->pool, Node, node->count),
         *scratch = builder->pending.items + first;
    if (!children) return fail_memory(builder->error);
    node->children = memcpy(children, scratch, node->count * sizeof *children);
    return node->kind == NODE_LIST || check_keys(builder, scratch, node->count);
}

static bool read_alias(Builder *builder, Node *node) {
    const char *name = (const char *)builder->event.data.alias.anchor;
    const Bytes *named = table_get(&builder->anchors, bytes_of(name));
    if (!named) return refuse(builder, node, "no anchor &%s is complete before this alias", name);
    Node alias = *node;
    bytes_copy(node, *named);
    return weigh(builder, &alias, node->weight);
}

static bool read_scalar(Builder *builder, Node *node) {
    const yaml_event_t *event = &builder->event;
    Bytes text = bytes_at(event->data.scalar.value, event->data.scalar.length);
    const char *tag = (const char *)event->data.scalar.tag;
    bool binary = tag && strcmp(tag, "tag:yaml.org,2002:binary") == 0;
    Buffer decoded = {0};
    bool valid = !binary || text_decode_base64(text, &decoded);
    if (decoded.failed) return fail_memory(builder->error);
    text = pool_bytes(&builder->document->pool, binary ? buffer_bytes(&decoded) : text);
    buffer_free(&decoded);
    node->text = (const char *)text.data;
    node->count = text.size;
    node->weight += (uint32_t)(text.size / BYTES_PER_NODE);
    node->plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    // "rune: !" is a tag and no value, which is never what was meant.
    if (tag && *tag == '!') return refuse(builder, node, "text that starts with ! must be quoted");
    return valid || refuse(builder, node, "!!binary needs base64");
}

static bool read_node(Builder *builder, Node *node, int depth) {
    const yaml_event_t *event = &builder->event;
    *node = node_at(event->start_mark);
    if (event->type == YAML_ALIAS_EVENT) return read_alias(builder, node);
    // Every kind of event that starts a node has its anchor first.
    const char *name = (const char *)event->data.scalar.anchor;
    Bytes anchor = name ? pool_bytes(&builder->document->pool, bytes_of(name)) : (Bytes){0};
    if (event->type == YAML_SCALAR_EVENT) {
        if (!read_scalar(builder, node) || !weigh(builder, node, node->weight)) return false;
    } else {
        node->kind = event->type == YAML_MAPPING_START_EVENT ? NODE_MAP : NODE_LIST;
        if (!weigh(builder, node, 1) || !read_collection(builder, node, depth)) return false;
    }
    if (!anchor.size) return true;
    if (builder->anchors.pairs.count == MOST_ANCHORS)
        return refuse(builder, node, "more than %d anchors", MOST_ANCHORS);
    return table_set(&builder->anchors, anchor, bytes_at(node, sizeof *node)) ||
           fail_memory(builder->error);
}

static bool read_stream(Builder *builder) {
    Node *root = &builder->document->root;
    *root = (Node){.line = 1, .column = 1, .plain = true, .text = ""};
    while (advance(builder)) {
        if (builder->event.type == YAML_STREAM_END_EVENT) return true;
        if (builder->event.type != YAML_DOCUMENT_START_EVENT) continue;
        Node node;
        if (!advance(builder) || !read_node(builder, &node, 0)) return false;
        if (node_is_null(&node)) continue;
        if (!node_is_null(root))
            return refuse(builder, &node, "a second document starts here; a file holds one");
        *root = node;
    }
    return false;
}

// Reads on from the opening quote. A string that is not valid fails the buffer.
static void respell_string(Reader *reader, Buffer *yaml) {
    size_t start = reader->at - 1;
    bool is_plain = true;
    for (uint8_t byte; reader_more(reader) && (byte = read_u8(reader)) != '"';) {
        is_plain &= byte != '\\' && byte < 0x7F;
        if (byte == '\\' && reader_more(reader)) read_u8(reader);
    }
    Bytes spelt = reader_since(reader, start);
    json_t *string = is_plain ? NULL : json_parse(spelt, NULL);
    if (is_plain)
        buffer_add(yaml, spelt);
    else if (string)
        text_add_quoted(yaml, json_bytes(string));
    else
        yaml->failed = true;
    json_decref(string);
}

// JSON is YAML but for tabs between tokens, surrogate pairs and a few raw characters, so it is
// respelt, line for line. Values are counted here, before any of them takes memory.
static bool respell_json(Builder *builder, Bytes json, Buffer *yaml) {
    Node at = {.line = 1, .column = 1};
    for (Reader reader = reader_of(json); json.data && reader_more(&reader);) {
        uint8_t byte = read_u8(&reader);
        at.line += byte == '\n';
        if ((byte == ',' || byte == ':') && !weigh(builder, &at, 1)) return false;
        if (byte == '"')
            respell_string(&reader, yaml);
        else
            buffer_byte(yaml, byte == '\t' ? ' ' : byte);
    }
    builder->weight = 0;
    return true;
}

static bool convert_json(Builder *builder, Bytes text, Buffer *yaml) {
    if (!respell_json(builder, text, yaml)) return false;
    json_error_t problem;
    json_t *value = json_parse(text, &problem);
    json_decref(value);
    if (value) return !yaml->failed || fail_memory(builder->error);
    Node at = {.line = MAX(problem.line, 1), .column = MAX(problem.column, 1)};
    return refuse(builder, &at, "not valid JSON in UTF-8: %s", problem.text);
}

static bool parse_source(Document *document, Error *error) {
    Builder builder = {.document = document, .error = error};
    Buffer converted = {0};
    Bytes text = text_without_mark(buffer_bytes(&document->source));
    if (document->source.failed || !yaml_parser_initialize(&builder.parser))
        return fail_memory(error);
    bool is_json = path_ends_with(document->path, ".json"),
         parsed = !is_json || convert_json(&builder, text, &converted);
    if (is_json) text = buffer_bytes(&converted);
    yaml_parser_set_input_string(&builder.parser, text.size ? text.data : (const uint8_t *)"",
                                 text.size);
    parsed = parsed && read_stream(&builder) && (!document->pool.failed || fail_memory(error));
    yaml_event_delete(&builder.event);
    yaml_parser_delete(&builder.parser);
    free(builder.pending.items);
    table_free(&builder.anchors);
    buffer_free(&converted);
    return parsed;
}

bool document_load(Document *document, const char *path, Error *error) {
    document->path = pool_text(&document->pool, bytes_of(path));
    return file_read(path, DOCUMENT_SIZE_LIMIT, &document->source, error) &&
           parse_source(document, error);
}

bool document_parse(Document *document, const char *path, Bytes text, Error *error) {
    document->path = pool_text(&document->pool, bytes_of(path));
    buffer_add(&document->source, text);
    return parse_source(document, error);
}

void document_free(Document *document) {
    buffer_free(&document->source);
    pool_free(&document->pool);
}

bool node_is_null(const Node *node) {
    static const char *const spellings[] = {"", "~", "null", NULL};
    return node->kind == NODE_SCALAR && node->plain && text_lookup(node_text(node), spellings) >= 0;
}

const Node *node_get(const Node *map, const char *key) {
    for (size_t i = 0; map->kind == NODE_MAP && i < map->count; i += 2)
        if (bytes_are(node_text(&map->children[i]), key)) return &map->children[i + 1];
    return NULL;
}
