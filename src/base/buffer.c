#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>

bool buffer_reserve(Buffer *buffer, size_t extra) {
    if (extra < buffer->capacity - buffer->size) return true;
    size_t capacity = MAX(buffer->size + extra + 1, MAX(buffer->capacity * 2, 64));
    uint8_t *data = extra < PTRDIFF_MAX - buffer->size ? realloc(buffer->data, capacity) : NULL;
    if (!data) {
        buffer->failed = true;
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void buffer_free(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){0};
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    char small[256];
    size_t size = (size_t)vsnprintf(small, sizeof small, format, arguments);
    uint8_t *to = buffer_extend(buffer, size);
    if (to && size < sizeof small) memcpy(to, small, size);
    if (to && size >= sizeof small) vsnprintf((char *)to, size + 1, format, again);
    va_end(again);
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void buffer_keep_tail(Buffer *buffer, size_t kept) {
    if (buffer->size <= 2 * kept) return;
    memcpy(buffer->data, buffer->data + buffer->size - kept, kept);
    buffer->size = kept;
}

const char *buffer_text(Buffer *buffer) {
    if (!buffer->data) return "";
    buffer->data[buffer->size] = 0;
    return (const char *)buffer->data;
}

char *buffer_take(Buffer *buffer) {
    char *text = NULL;
    if (!buffer->failed && buffer_reserve(buffer, 0)) {
        buffer_text(buffer);
        text = (char *)buffer->data;
        buffer->data = NULL;
    }
    buffer_free(buffer);
    return text;
}

char *format_text(const char *format, ...) {
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    return buffer_take(&text);
}
