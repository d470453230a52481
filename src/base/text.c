#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <nettle/base64.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <utf8proc.h>

Label label_printf(const char *format, ...) {
    Label label;
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(label.text, sizeof label.text, format, arguments);
    va_end(arguments);
    if (size < (int)sizeof label.text) return label;
    // The cut may have split a character, so the last one goes unless it is ASCII.
    uint8_t *last = (uint8_t *)label.text + sizeof label.text - 2;
    while ((*last & 0xC0) == 0x80 && last > (uint8_t *)label.text) last--;
    if (*last >= 0x80) *last = 0;
    return label;
}

bool rune_is_valid(uint32_t rune) { return utf8proc_codepoint_valid((int32_t)rune); }

uint32_t text_next_rune(Bytes *text) {
    int32_t rune;
    utf8proc_ssize_t size = utf8proc_iterate(text->data, (utf8proc_ssize_t)text->size, &rune);
    *text = bytes_after(*text, size > 0 ? (size_t)size : 1);
    return size > 0 ? (uint32_t)rune : REPLACEMENT_CHARACTER;
}

size_t text_rune_count(Bytes text) {
    size_t count = 0;
    for (; text.size; count++) text_next_rune(&text);
    return count;
}

static size_t encode(uint32_t rune, uint8_t bytes[static 4]) {
    return (size_t)utf8proc_encode_char(rune_is_valid(rune) ? (int32_t)rune : REPLACEMENT_CHARACTER,
                                        bytes);
}

void text_add_rune(Buffer *out, uint32_t rune) {
    uint8_t bytes[4] = {(uint8_t)rune};
    buffer_add(out, bytes_at(bytes, rune < 0x80 ? 1 : encode(rune, bytes)));
}

Label rune_label(uint32_t rune) {
    Label label = {{0}};
    encode(rune, (uint8_t *)label.text);
    return label;
}

// Noncharacters go too: XML cannot hold them.
static uint32_t next_clean_rune(Bytes *text) {
    uint32_t rune = text_next_rune(text);
    bool unsafe = (rune_is_control(rune) && rune != '\n' && rune != '\t') || (rune | 1) == 0xFFFF;
    return unsafe ? REPLACEMENT_CHARACTER : rune;
}

void text_add_clean(Buffer *out, Bytes text) {
    while (text.size) text_add_rune(out, next_clean_rune(&text));
}

void text_clean_into(char *to, size_t size, Bytes text) {
    size_t used = 0;
    while (text.size && used + 4 < size)
        used += encode(next_clean_rune(&text), (uint8_t *)to + used);
    to[used] = 0;
}

static Label quoted_rune(uint32_t rune) {
    if (rune == '"' || rune == '\\') return label_printf("\\%c", (int)rune);
    if (rune == '\n') return label_printf("\\n");
    if (rune_is_control(rune)) return label_printf("\\x%02" PRIX32, rune);
    bool breaks_yaml = (rune | 1) == 0x2029 || (rune | 1) == 0xFFFF || rune == 0xFEFF;
    return breaks_yaml ? label_printf("\\u%04" PRIX32, rune) : rune_label(rune);
}

void text_add_quoted(Buffer *out, Bytes text) {
    buffer_byte(out, '"');
    while (text.size) buffer_put(out, quoted_rune(text_next_rune(&text)).text);
    buffer_byte(out, '"');
}

Label text_label(Bytes text) {
    char kept[sizeof(Label) - sizeof "\"...\""] = "";
    char *end = kept;
    while (text.size && end + sizeof "\\u0000" < kept + sizeof kept)
        end = stpcpy(end, quoted_rune(text_next_rune(&text)).text);
    return label_printf("\"%s%s\"", kept, text.size ? "..." : "");
}

void text_add_shell_word(Buffer *out, const char *word) {
    bool plain = *word;
    for (const char *at = word; *at; at++) plain &= isalnum((uint8_t)*at) || strchr("_-./+:@", *at);
    buffer_put(out, plain ? "" : "'");
    for (Bytes rest = bytes_of(word); rest.size;) {
        size_t before = rest.size;
        Bytes part = bytes_split(&rest, '\'');
        text_add_clean(out, part);
        buffer_put(out, part.size < before ? "'\\''" : "");
    }
    buffer_put(out, plain ? "" : "'");
}

void text_add_indented(Buffer *out, const char *indent, Bytes text) {
    while (text.size) {
        Bytes line = bytes_split(&text, '\n');
        if (line.size) buffer_put(out, indent);
        buffer_add(out, line);
        buffer_byte(out, '\n');
    }
}

Bytes text_trim(Bytes text) {
    while (text.size && isspace(text.data[0])) text = bytes_after(text, 1);
    while (text.size && isspace(text.data[text.size - 1])) text.size--;
    return text;
}

bool text_equal_folded(Bytes text, const char *other) {
    return text.size == strlen(other) &&
           (!text.size || strncasecmp((const char *)text.data, other, text.size) == 0);
}

int text_lookup(Bytes text, const char *const *names) {
    for (int i = 0; names[i]; i++)
        if (text_equal_folded(text, names[i])) return i;
    return -1;
}

bool text_to_integer(Bytes text, int64_t *value) {
    Label digits = label_printf("%.*s", BYTES_FORMAT(text));
    char *end;
    errno = 0;
    *value = strtoll(digits.text, &end, 10);
    return text.size && !errno && (size_t)(end - digits.text) == text.size &&
           !isspace(text.data[0]);
}

bool text_decode_base64(Bytes text, Buffer *out) {
    struct base64_decode_ctx state;
    base64_decode_init(&state);
    size_t size = 0;
    bool decoded = buffer_reserve(out, BASE64_DECODE_LENGTH(text.size)) &&
                   base64_decode_update(&state, &size, out->data + out->size, text.size,
                                        (const char *)text.data) &&
                   base64_decode_final(&state);
    if (decoded) out->size += size;
    return decoded;
}

void text_add_base64(Buffer *out, Bytes bytes) {
    char *to = (char *)buffer_extend(out, BASE64_ENCODE_RAW_LENGTH(bytes.size));
    if (to && bytes.size) base64_encode_raw(to, bytes.size, bytes.data);
}

bool text_is_utf8(Bytes text) {
    while (text.size) {
        size_t before = text.size;
        if (text_next_rune(&text) == REPLACEMENT_CHARACTER && before - text.size == 1) return false;
    }
    return true;
}

Label size_label(uint64_t bytes) {
    if (bytes >= MIB) return label_printf("%.*f MiB", bytes % MIB != 0, (double)bytes / MIB);
    if (bytes >= KIB) return label_printf("%" PRIu64 " KiB", bytes / KIB);
    return label_printf("%" PRIu64 " B", bytes);
}
