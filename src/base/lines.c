#include "base/lines.h"

#include "base/text.h"

bool lines_next(Lines *lines, Bytes *line) {
    for (*line = (Bytes){0}; !line->size && lines->rest.size; lines->number++)
        *line = text_trim(bytes_split(&lines->rest, '\n'));
    return line->size;
}

bool lines_take_heading(Lines *lines, const char *path, const char *heading, int version,
                        Error *error) {
    Bytes line;
    int64_t found;
    lines->rest = text_without_mark(lines->rest);
    if (!lines_next(lines, &line) || !bytes_start_with(line, heading) ||
        !text_to_integer(bytes_after(line, strlen(heading)), &found))
        return fail(error, "%s:%d: expected \"%s%d\", in UTF-8", path, MAX(lines->number, 1),
                    heading, version);
    return found == version || fail(error, "%s:%d: its format is %lld, and this Proctor reads %d",
                                    path, lines->number, (long long)found, version);
}
