// What Proctor adds to Jansson: untrusted text in, and terminal-safe text out.
#pragma once

#include "base/buffer.h"

#include <jansson.h>

// A string with U+FFFD for each stray byte; null when out of memory.
json_t *json_text(Bytes text);

static inline Bytes json_bytes(const json_t *string) {
    return bytes_at(json_string_value(string), json_string_length(string));
}

// Parses any JSON value; null, with `problem` (which may be null) filled in, if it is not one.
json_t *json_parse(Bytes text, json_error_t *problem);

// Adds the value's text and a newline. It only reads, so threads may share the value. A null value
// fails the buffer.
void json_add_borrowed(Buffer *out, const json_t *value, size_t flags);

// The same, and releases the value.
void json_add(Buffer *out, json_t *value, size_t flags);

// Builders that pass a failure on: each takes both references, and gives null if either is null.
json_t *json_with(json_t *object, const char *key, json_t *value);
json_t *json_then(json_t *array, json_t *value);
