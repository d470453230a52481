#include "scenario/field.h"

#include "base/text.h"
#include "scenario/suggest.h"

const Field *field_find(Parser *parser, const Node *key, const Field *fields, const char *what) {
    Suggestion suggestion = {.typed = node_text(key)};
    for (const Field *field = fields; field->name; field++)
        if (bytes_are(node_text(key), field->name)) return field;
    for (const Field *field = fields; field->name; field++)
        suggestion_offer(&suggestion, field->name);
    document_complain(parser->document, key, parser->error, "unknown %s %s; %s", what,
                      text_label(node_text(key)).text, suggestion_text(&suggestion));
    return NULL;
}

static size_t item_size(const Field *field) {
    return field->kind == &value_record ? field->size : field->kind->size;
}

bool field_read(Parser *parser, const Node *value, const Field *field, void *record) {
    void *target = (char *)record + field->offset;
    if (!field->many) return field->kind->read(parser, value, field, target);
    bool listed = value->kind == NODE_LIST;
    size_t count = listed ? value->count : 1;
    char *items = pool_array(parser->pool, count, item_size(field));
    if (!items) return fail_memory(parser->error);
    for (size_t i = 0; i < count; i++)
        if (!field->kind->read(parser, listed ? &value->children[i] : value, field,
                               items + i * item_size(field)))
            return false;
    *(List *)target = (List){items, count, true};
    return true;
}

bool fields_read(Parser *parser, const Node *map, const Field *fields, const char *what,
                 void *record) {
    if (map->kind != NODE_MAP && !node_is_null(map))
        return parser_refuse(parser, map, "expected keys and values, such as \"%s: ...\"",
                             fields->name);
    for (size_t i = 0; map->kind == NODE_MAP && i < map->count; i += 2) {
        const Field *field = field_find(parser, &map->children[i], fields, what);
        if (!field || !field_read(parser, &map->children[i + 1], field, record)) return false;
    }
    for (const Field *field = fields; field->name; field++)
        if (field->required && !node_get(map, field->name))
            return parser_refuse(parser, map, "\"%s\" is missing", field->name);
    return true;
}

static FIELD_READER(read_record) {
    for (const Field *member = field->fields; member->name; member++)
        if (member->kind->is_number && !member->many)
            *(int64_t *)((char *)target + member->offset) = UNSET;
    return fields_read(parser, node, field->fields, label_printf("\"%s\" key", field->name).text,
                       target);
}

static FIELD_READER(read_boxed) {
    void *record = pool_array(parser->pool, 1, field->size);
    *(void **)target = record;
    return record ? read_record(parser, node, field, record) : fail_memory(parser->error);
}

const ValueKind value_record = {read_record, 0, false, "{\"type\": \"object\"}"};
const ValueKind value_boxed = {read_boxed, sizeof(void *), false, "{\"type\": \"object\"}"};

bool table_add_pairs(Table *table, List pairs) {
    EACH_IN(Pair, pair, pairs) {
        if (!pair->value.data)
            table_delete(table, pair->key);
        else if (!table_set(table, pair->key, pair->value))
            return false;
    }
    return true;
}
