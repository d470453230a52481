// Tables that describe a file's keys. They drive the parser, its error messages and the schema.
#pragma once

#include "base/table.h"
#include "scenario/document.h"

typedef struct Field Field;

typedef struct {
    const Document *document;
    Pool *pool; // for all that is read; nothing points into the document afterwards
    Error *error;
    void *context;
} Parser;

#define parser_refuse(parser, at, ...)                                                             \
    (document_complain((parser)->document, at, (parser)->error, __VA_ARGS__), false)

// Gives the error that is already there a place in the file.
#define parser_locate(parser, at)                                                                  \
    parser_refuse(parser, at, "%s", (parser)->error ? (parser)->error->message : "")

#define FIELD_READER(name)                                                                         \
    bool name(Parser *parser, const Node *node, const Field *field, void *target)

typedef struct {
    FIELD_READER((*read));
    size_t size;        // of what it writes
    bool is_number;     // an int64_t, which a record starts as UNSET
    const char *schema; // JSON Schema; a field's names or fields say the rest
} ValueKind;

typedef struct {
    const void *items;
    size_t count;
    bool given;
} List;

#define EACH_IN(type, item, list)                                                                  \
    for (const type *item = (list).items;                                                          \
         (item) && (item) < (const type *)(list).items + (list).count; (item)++)

struct Field {
    const char *name; // null ends a table
    const ValueKind *kind;
    size_t offset;
    const char *help;
    bool many; // a List of these, which a file may give as just one
    bool required;
    int64_t least, most;      // for a number; both zero for any
    const char *const *names; // for a choice
    const Field *fields;      // for a record, with its size:
    size_t size;
    unsigned only; // for the table's owner
};

extern const ValueKind value_text;  // const char *
extern const ValueKind value_bytes; // Bytes, whose data is null until given
extern const ValueKind value_integer, value_duration, value_size, value_instant, value_rune;
extern const ValueKind value_choice;   // the place in `names`
extern const ValueKind value_truth;    // 0 or 1
extern const ValueKind value_colour;   // 0xRRGGBB, or NO_COLOUR
extern const ValueKind value_flag;     // bool
extern const ValueKind value_pairs;    // List of Pair; a null value has null data
extern const ValueKind value_settings; // the same, but a null value is text like any other
extern const ValueKind value_nothing;
extern const ValueKind value_record; // in place
extern const ValueKind value_boxed;  // a pointer to a record

enum { NO_COLOUR = -1 };

// Finds a key in a table, or refuses it with the nearest known one.
const Field *field_find(Parser *parser, const Node *key, const Field *fields, const char *what);

// Reads one value into its place in `record`.
bool field_read(Parser *parser, const Node *value, const Field *field, void *record);

// Reads a map into a record, leaving what it does not mention.
bool fields_read(Parser *parser, const Node *map, const Field *fields, const char *what,
                 void *record);

// Copies pairs into a table. False when out of memory.
bool table_add_pairs(Table *table, List pairs);
