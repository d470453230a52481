#include "base/file.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_read(const char *path, size_t limit, Buffer *contents, Error *error) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return fail_errno(error, path);
    struct stat status;
    size_t expected = fstat(fd, &status) == 0 ? (size_t)status.st_size : 0;
    ssize_t got = 1;
    while (
        got > 0 && MAX(expected, contents->size) <= limit &&
        buffer_reserve(contents, contents->size < expected ? expected - contents->size + 1 : 1)) {
        got = read(fd, contents->data + contents->size, contents->capacity - contents->size - 1);
        if (got > 0) contents->size += (size_t)got;
    }
    if (got < 0) fail_errno(error, path);
    close(fd);
    if (contents->failed) return fail_memory(error);
    if (got > 0)
        return fail(error, "%s: larger than the limit of %s", path, size_label(limit).text);
    return got == 0;
}

// Closes the descriptor, which may be one that failed to open.
static bool write_parts(int fd, const Bytes *parts, size_t count) {
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
    if (fd >= 0 && !file) close(fd);
    bool written = file;
    for (size_t i = 0; i < count && written; i++)
        written = !parts[i].size || fwrite(parts[i].data, parts[i].size, 1, file) == 1;
    return file && fclose(file) == 0 && written;
}

// The draft gets its name only once it is whole, so a kill leaves no part of it behind.
static bool write_then_name(const char *folder, const char *draft, const Bytes *parts, size_t count,
                            unsigned mode) {
    int fd = open(*folder ? folder : ".", O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
    if (fd < 0) return false;
    bool named = write_parts(fcntl(fd, F_DUPFD_CLOEXEC, 0), parts, count) &&
                 linkat(AT_FDCWD, label_printf("/proc/self/fd/%d", fd).text, AT_FDCWD, draft,
                        AT_SYMLINK_FOLLOW) == 0;
    close(fd);
    return named;
}

static bool replace(const char *path, const Bytes *parts, size_t count, unsigned mode,
                    Error *error) {
    char folder[PATH_MAX], draft[PATH_MAX + 32];
    snprintf(folder, sizeof folder, "%.*s", (int)(path_name(path) - path), path);
    if (*folder && !folder_make(folder, 0777, error)) return false;
    snprintf(draft, sizeof draft, "%s.proctor-%08x.tmp", folder, (unsigned)arc4random());
    // Network and shared folders have no unnamed files.
    bool drafted =
        write_then_name(folder, draft, parts, count, mode) ||
        write_parts(open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode), parts, count);
    if (drafted && rename(draft, path) == 0) return true;
    fail_errno(error, path);
    unlink(draft);
    return false;
}

bool file_write_parts(const char *path, const Bytes *parts, size_t count, Error *error) {
    struct stat status;
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode))
        return replace(path, parts, count, 0666, error);
    // A rename would replace a device or a pipe, such as /dev/stdout, instead of writing to it.
    return write_parts(open(path, O_WRONLY | O_CLOEXEC), parts, count) || fail_errno(error, path);
}

bool file_write_private(const char *path, const Bytes *parts, size_t count, Error *error) {
    return replace(path, parts, count, 0600, error);
}

bool file_write(const char *path, const Buffer *contents, Error *error) {
    Bytes whole = buffer_bytes(contents);
    return contents->failed ? fail_memory(error) : file_write_parts(path, &whole, 1, error);
}

bool file_exists(const char *path) { return access(path, F_OK) == 0; }

bool folder_exists(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static int entry_is_child(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int entry_order(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

bool folder_list_at(Pool *pool, int folder, const char *path, Names *names) {
    struct dirent **entries;
    int count = scandirat(folder, path, &entries, entry_is_child, entry_order);
    if (count < 0) return false;
    *names = (Names){pool_new(pool, const char *, (size_t)count), 0};
    for (int i = 0; i < count; i++) {
        if (names->items)
            names->items[names->count++] = pool_text(pool, bytes_of(entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    errno = ENOMEM;
    return !pool->failed;
}

bool folder_list(Pool *pool, const char *path, Names *names, Error *error) {
    return folder_list_at(pool, AT_FDCWD, path, names) || fail_errno(error, path);
}

bool folder_make(const char *path, unsigned mode, Error *error) {
    if (folder_exists(path)) return true;
    for (const char *end = path; *end;) {
        char parent[PATH_MAX];
        end = strchrnul(end + 1, '/');
        snprintf(parent, sizeof parent, "%.*s", (int)(end - path), path);
        if (mkdir(parent, mode) != 0 && errno != EEXIST) return fail_errno(error, path);
    }
    return folder_exists(path) || fail(error, "%s: not a folder", path);
}

const char *folder_make_scratch(Pool *pool, Error *error) {
    const char *base = getenv("TMPDIR");
    char *path = (char *)path_join(pool, base && *base ? base : P_tmpdir, "proctor-XXXXXX");
    if (pool->failed) return fail_memory(error), NULL;
    if (!mkdtemp(path)) return fail_errno(error, path), NULL;
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    remove(path);
    return 0;
}

void folder_remove(const char *path) { nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS); }

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_folder(Pool *pool, const char *path) {
    size_t size = (size_t)(path_name(path) - path);
    return size ? pool_text(pool, bytes_at(path, MAX(size - 1, 1))) : ".";
}

const char *path_join(Pool *pool, const char *folder, const char *path) {
    if (*path == '/' || strcmp(folder, ".") == 0) return pool_text(pool, bytes_of(path));
    return pool_printf(pool, "%s%s%s", folder, path_ends_with(folder, "/") ? "" : "/", path);
}

bool paths_are_one_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool path_ends_with(const char *path, const char *suffix) {
    size_t size = strlen(path), suffix_size = strlen(suffix);
    return size >= suffix_size && text_equal_folded(bytes_of(path + size - suffix_size), suffix);
}
