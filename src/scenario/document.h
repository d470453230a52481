// A YAML or JSON file as a tree that knows its lines. Scalars stay text.
#pragma once

#include "base/error.h"
#include "base/pool.h"

#define DOCUMENT_SIZE_LIMIT (16 * MIB)
enum { DEEPEST_NESTING = 64, MOST_NODES = 4000000 };

// Maps and shots' names end up in tables, which are slow to fill far beyond this.
enum { MOST_NAMES = 10000 };

typedef enum { NODE_SCALAR, NODE_LIST, NODE_MAP } NodeKind;

typedef struct Node {
    NodeKind kind;
    bool plain;       // an unquoted scalar
    int line, column; // from 1
    uint32_t weight;  // how many nodes it is, with aliases written out; long text counts as several
    size_t count;     // bytes of text, or children; a map's are key, value, key, value
    union {
        const char *text; // terminated
        const struct Node *children;
    };
} Node;

typedef struct {
    Pool pool;
    const char *path;
    Buffer source;
    Node root;
} Document;

// Each fills a zeroed document, which must be freed even on failure.
bool document_load(Document *document, const char *path, Error *error);
bool document_parse(Document *document, const char *path, Bytes text, Error *error);
void document_free(Document *document);

// Writes "FILE:LINE:COLUMN: MESSAGE", then the line with a caret under the place.
PRINTF_LIKE(4)
void document_complain(const Document *document, const Node *at, Error *error, const char *format,
                       ...);

static inline Bytes node_text(const Node *node) {
    return node->kind == NODE_SCALAR ? bytes_at(node->text, node->count) : (Bytes){0};
}

bool node_is_null(const Node *node);

// A map's value for a key; null if there is none.
const Node *node_get(const Node *map, const char *key);
