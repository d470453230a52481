// The JSON Schema of a scenario, from the tables that the parser reads by.
#include "base/json.h"
#include "scenario/script.h"

static json_t *object_schema(json_t *schema, const Field *fields);

static json_t *with_names(json_t *schema, const char *const *names) {
    json_t *choices = json_object_get(schema, "enum");
    choices = choices ? json_incref(choices) : json_array();
    for (; *names; names++) choices = json_then(choices, json_string(*names));
    return json_with(schema, "enum", choices);
}

static json_t *field_schema(const Field *field) {
    json_t *schema = json_parse(bytes_of(field->kind->schema), NULL);
    if (field->names) schema = with_names(schema, field->names);
    if (field->fields) schema = object_schema(schema, field->fields);
    if (field->kind == &value_integer && (field->least || field->most))
        schema = json_with(schema, "minimum", json_integer(field->least));
    if (field->kind == &value_integer && field->most && field->most < INT64_MAX)
        schema = json_with(schema, "maximum", json_integer(field->most));
    if (field->many)
        schema = json_pack("{s[O{ss so}]}", "anyOf", schema, "type", "array", "items", schema);
    return json_with(schema, "description", json_string(field->help));
}

static json_t *closed_object(json_t *schema, json_t *properties, json_t *required) {
    return json_with(json_with(json_with(schema, "properties", properties), "required", required),
                     "additionalProperties", json_false());
}

static json_t *object_schema(json_t *schema, const Field *fields) {
    json_t *properties = json_object(), *required = json_array();
    for (const Field *field = fields; field->name; field++) {
        properties = json_with(properties, field->name, field_schema(field));
        if (field->required) required = json_then(required, json_string(field->name));
    }
    return closed_object(schema, properties, required);
}

static json_t *step_schema(const Field *step) {
    json_t *properties = json_with(json_object(), step->name, field_schema(step)),
           *required = json_pack("[s]", step->name);
    for (const Field *companion = step_companions; companion->name; companion++) {
        if (!(companion->only >> step_field_kind(step) & 1)) continue;
        properties = json_with(properties, companion->name, field_schema(companion));
        if (companion->required) required = json_then(required, json_string(companion->name));
    }
    return closed_object(json_pack("{ss}", "type", "object"), properties, required);
}

char *proctor_schema(void) {
    json_t *steps = json_array();
    for (const Field *step = step_fields; step->name; step++)
        steps = json_then(steps, step_schema(step));
    json_t *schema = json_pack("{ss ss ss}", "$schema", "http://json-schema.org/draft-07/schema#",
                               "title", "Proctor scenario", "type", "object");
    Buffer text = {0};
    json_add(&text,
             json_with(object_schema(schema, script_fields), "definitions",
                       json_pack("{s{so}}", "step", "anyOf", steps)),
             JSON_INDENT(1));
    return buffer_take(&text);
}
