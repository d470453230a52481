// The public functions that need nothing above this folder.
#include "base/duration.h"
#include "base/file.h"

const char *proctor_version(void) { return PROCTOR_VERSION; }

bool proctor_parse_duration(const char *text, int64_t *nanoseconds) {
    return duration_parse(bytes_of(text), nanoseconds);
}

char *proctor_clean_text(const void *bytes, size_t size) {
    Buffer text = {0};
    text_add_clean(&text, bytes_at(bytes, size));
    return buffer_take(&text);
}

char *proctor_read_file(const char *path, size_t *size, Error *error) {
    Buffer contents = {0};
    if (!file_read(path, 1024 * MIB, &contents, error)) return buffer_free(&contents), NULL;
    *size = contents.size;
    return buffer_take(&contents);
}

bool proctor_write_file(const char *path, const char *text, Error *error) {
    Bytes whole = bytes_of(text);
    return file_write_parts(path, &whole, 1, error);
}
