// Whole files and their paths.
#pragma once

#include "base/error.h"
#include "base/pool.h"

// Adds the file to `contents`; refuses one of more than `limit` bytes.
bool file_read(const char *path, size_t limit, Buffer *contents, Error *error);

// Replaces the file atomically with the parts, making its folders first.
bool file_write_parts(const char *path, const Bytes *parts, size_t count, Error *error);

// The same, for a file that only this user can read or write. It replaces even a pipe.
bool file_write_private(const char *path, const Bytes *parts, size_t count, Error *error);

// Fails if the buffer did.
bool file_write(const char *path, const Buffer *contents, Error *error);

bool file_exists(const char *path);
bool folder_exists(const char *path);

typedef struct {
    const char **items;
    size_t count;
} Names;

// In byte order, without "." and "..".
bool folder_list(Pool *pool, const char *path, Names *names, Error *error);

// The same below an open folder, leaving any failure in errno.
bool folder_list_at(Pool *pool, int folder, const char *path, Names *names);

// Makes any missing parents too.
bool folder_make(const char *path, unsigned mode, Error *error);

// A new private folder under the system's temporary one; null on failure.
const char *folder_make_scratch(Pool *pool, Error *error);

// Removes the folder and all in it, following no link.
void folder_remove(const char *path);

const char *path_folder(Pool *pool, const char *path);
const char *path_name(const char *path);

// `path` itself if it is absolute.
const char *path_join(Pool *pool, const char *folder, const char *path);

bool paths_are_one_file(const char *a, const char *b);

// In any letter case.
bool path_ends_with(const char *path, const char *suffix);
