// UTF-8, and making a guest's bytes safe to show.
#pragma once

#include "base/buffer.h"

enum { REPLACEMENT_CHARACTER = 0xFFFD };

// A short formatted value, returned by value so that it can sit in a printf's arguments.
typedef struct {
    char text[96];
} Label;

PRINTF_LIKE(1) Label label_printf(const char *format, ...);

bool rune_is_valid(uint32_t rune);

// C0, DEL and C1: what a terminal would obey instead of drawing.
static inline bool rune_is_control(uint32_t rune) {
    return rune < 0x20 || (rune >= 0x7F && rune < 0xA0);
}

// Takes one code point off the front of non-empty `text`; a stray byte reads as U+FFFD.
uint32_t text_next_rune(Bytes *text);
size_t text_rune_count(Bytes text);

// An invalid code point is written as U+FFFD.
void text_add_rune(Buffer *out, uint32_t rune);
Label rune_label(uint32_t rune);

// Copies text with U+FFFD for each stray byte and each control character but newline and tab.
void text_add_clean(Buffer *out, Bytes text);

// The same, cut to fit a C string of `size` bytes.
void text_clean_into(char *to, size_t size, Bytes text);

// In double quotes, with escapes that YAML reads back for any valid UTF-8.
void text_add_quoted(Buffer *out, Bytes text);

// Quoted, and cut short to fit.
Label text_label(Bytes text);

// In single quotes if a shell would need them.
void text_add_shell_word(Buffer *out, const char *word);

// Puts `indent` before each line, and a newline after it.
void text_add_indented(Buffer *out, const char *indent, Bytes text);

Bytes text_trim(Bytes text);

// Without any UTF-8 byte order mark.
static inline Bytes text_without_mark(Bytes text) {
    return bytes_start_with(text, "\xEF\xBB\xBF") ? bytes_after(text, 3) : text;
}
bool text_equal_folded(Bytes text, const char *other);

// The place of `text` among null-terminated `names`, in any letter case; or -1.
int text_lookup(Bytes text, const char *const *names);

// A whole signed decimal number and nothing else.
bool text_to_integer(Bytes text, int64_t *value);

bool text_decode_base64(Bytes text, Buffer *out);
void text_add_base64(Buffer *out, Bytes bytes);
bool text_is_utf8(Bytes text);

// "1.5 MiB".
Label size_label(uint64_t bytes);
// The same, with the type of the labels of durations.
static inline Label bytes_label(int64_t bytes) { return size_label((uint64_t)bytes); }

static inline const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }
