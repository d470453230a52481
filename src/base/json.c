#include "base/json.h"

#include "base/text.h"

#include <inttypes.h>

json_t *json_text(Bytes text) {
    Buffer valid = {0};
    while (text.size) text_add_rune(&valid, text_next_rune(&text));
    json_t *string = valid.failed ? NULL : json_stringn(buffer_text(&valid), valid.size);
    buffer_free(&valid);
    return string;
}

json_t *json_parse(Bytes text, json_error_t *problem) {
    return json_loadb(text.size ? (const char *)text.data : "", text.size,
                      JSON_DECODE_ANY | JSON_ALLOW_NUL, problem);
}

// Jansson leaves DEL and the C1 controls raw, and terminals obey them.
static int add_chunk(const char *chunk, size_t size, void *out) {
    for (Bytes text = bytes_at(chunk, size); text.size;) {
        uint32_t rune = text_next_rune(&text);
        if (rune >= 0x7F && rune_is_control(rune))
            buffer_printf(out, "\\u%04" PRIX32, rune);
        else
            text_add_rune(out, rune);
    }
    return 0;
}

void json_add_borrowed(Buffer *out, const json_t *value, size_t flags) {
    if (json_dump_callback(value, add_chunk, out, flags | JSON_ENCODE_ANY) != 0) out->failed = true;
    buffer_byte(out, '\n');
}

void json_add(Buffer *out, json_t *value, size_t flags) {
    json_add_borrowed(out, value, flags);
    json_decref(value);
}

json_t *json_with(json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) == 0) return object;
    json_decref(object);
    return NULL;
}

json_t *json_then(json_t *array, json_t *value) {
    if (json_array_append_new(array, value) == 0) return array;
    json_decref(array);
    return NULL;
}
