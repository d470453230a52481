// WASI's calls on a path. Those that change a folder open the parent beneath the mount and then
// act on a single name in it.
#include "engine/work.h"
#include "sandbox/files.h"
#include "sandbox/wasi.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum { LOOKUP_FOLLOW = 1 };
enum { OPEN_CREATE = 1, OPEN_DIRECTORY = 2, OPEN_EXCLUSIVE = 4, OPEN_TRUNCATE = 8 };

// Every function here passes on an earlier problem, so that a call reads as one list of steps.
typedef struct {
    uint64_t problem;
    const FileRule *mount;
    int folder;
    char path[PATH_MAX];
    int opened;       // by `open_place` or `open_parent`
    const char *name; // in the parent
} Place;

static uint64_t refuse(Sandbox *sandbox, const FileRule *mount, const char *path,
                       const char *rule) {
    char asked[2 * PATH_MAX];
    snprintf(asked, sizeof asked, "%s%s%s", mount->guest,
             *path && strcmp(mount->guest, "/") != 0 ? "/" : "", path);
    sandbox_deny(sandbox, CAPABILITY_FS, bytes_of(asked), rule);
    return WASI_PERM;
}

uint64_t wasi_refuse_write(Sandbox *sandbox, const FileRule *mount, const char *path) {
    char rule[2 * PATH_MAX];
    snprintf(rule, sizeof rule, "fs: rw:%s:%s", mount->host, mount->guest);
    return refuse(sandbox, mount, path, rule);
}

static uint64_t refuse_escape(Sandbox *sandbox, const Place *place) {
    return refuse(sandbox, place->mount, place->path, "an fs rule for the folder that it leads to");
}

static uint64_t read_path(Sandbox *sandbox, const uint64_t span[static 2],
                          char path[static PATH_MAX]) {
    const uint8_t *bytes = sandbox_memory(sandbox, span[0], span[1]);
    if (!bytes) return WASI_FAULT;
    if (span[1] >= PATH_MAX) return WASI_NAMETOOLONG;
    if (memchr(bytes, 0, span[1])) return WASI_INVAL;
    memcpy(path, bytes, span[1]);
    path[span[1]] = 0;
    return WASI_OK;
}

static void locate(Sandbox *sandbox, uint64_t folder, const uint64_t span[static 2], Place *place) {
    const Descriptor *descriptor = files_descriptor(sandbox->files, folder);
    place->opened = -1;
    place->problem = !descriptor                              ? WASI_BADF
                     : descriptor->type != FILETYPE_DIRECTORY ? WASI_NOTDIR
                                                              : WASI_OK;
    if (place->problem) return;
    place->mount = descriptor->mount;
    place->folder = descriptor->fd;
    place->problem = read_path(sandbox, span, place->path);
    sandbox_charge(sandbox, (int64_t)MIN(span[1], PATH_MAX) * WORK_LOOP_TURN);
}

static void require_writable(Sandbox *sandbox, Place *place) {
    if (!place->problem && !place->mount->writable)
        place->problem = wasi_refuse_write(sandbox, place->mount, place->path);
}

static void require_room(Sandbox *sandbox, Place *place) {
    if (!place->problem && ++sandbox->files->names_made > MOST_NAMES_MADE)
        place->problem = WASI_NOSPC;
}

static void open_path(Sandbox *sandbox, Place *place, const char *path, int flags) {
    if (place->problem) return;
    place->opened = open_beneath(place->folder, path, flags);
    if (place->opened < 0)
        place->problem = errno == EXDEV ? refuse_escape(sandbox, place) : wasi_errno();
}

static void open_place(Sandbox *sandbox, Place *place, uint64_t lookup, int flags) {
    open_path(sandbox, place, place->path, lookup & LOOKUP_FOLLOW ? flags : flags | O_NOFOLLOW);
}

// The name keeps any trailing slash, which the calls that take it never follow through a link.
static void open_parent(Sandbox *sandbox, uint64_t folder, const uint64_t span[static 2],
                        Place *place) {
    locate(sandbox, folder, span, place);
    require_writable(sandbox, place);
    if (place->problem) return;
    size_t end = strlen(place->path);
    while (end && place->path[end - 1] == '/') end--;
    size_t start = end;
    while (start && place->path[start - 1] != '/') start--;
    place->name = place->path + start;
    bool names_no_child = !end || bytes_are(bytes_at(place->name, end - start), "..");
    char parent[PATH_MAX + 1];
    snprintf(parent, sizeof parent, "%.*s.", (int)start, place->path);
    open_path(sandbox, place, names_no_child ? place->path : parent, O_PATH | O_DIRECTORY);
    if (names_no_child) place->name = ".";
}

static uint64_t finish(Place *place, uint64_t result) {
    if (place->opened >= 0) close(place->opened);
    return place->problem ? place->problem : result;
}

static int open_flags(uint64_t open, uint64_t rights, uint64_t flags) {
    bool writing = rights & RIGHT_WRITE, reading = rights & RIGHT_READ;
    // Non-blocking, so that a pipe left in a mount cannot hang the open.
    int host = O_NONBLOCK | O_NOCTTY | (!writing ? O_RDONLY : reading ? O_RDWR : O_WRONLY);
    if (open & OPEN_CREATE) host |= O_CREAT;
    if (open & OPEN_DIRECTORY) host |= O_DIRECTORY;
    if (open & OPEN_EXCLUSIVE) host |= O_EXCL;
    if (open & OPEN_TRUNCATE) host |= O_TRUNC;
    if (flags & FDFLAG_APPEND) host |= O_APPEND;
    return host;
}

static uint64_t adopt(Sandbox *sandbox, Place *place, const uint64_t *arguments) {
    struct stat status;
    if (fstat(place->opened, &status) != 0) return wasi_errno();
    bool folder = S_ISDIR(status.st_mode);
    if (!folder && !S_ISREG(status.st_mode)) return WASI_NOTSUP;
    Descriptor descriptor = {.fd = place->opened,
                             .mount = place->mount,
                             .flags = (uint16_t)arguments[7],
                             .type = folder ? FILETYPE_DIRECTORY : FILETYPE_REGULAR,
                             .rights = folder ? FOLDER_RIGHTS
                                              : arguments[5] |
                                                    (arguments[5] & RIGHT_WRITE ? 0 : RIGHT_READ),
                             .inherited_rights = folder ? ALL_RIGHTS : 0};
    place->opened = -1;
    int number = files_add(sandbox->files, descriptor);
    return number < 0 ? WASI_MFILE : wasi_put_int(sandbox, arguments[8], (uint64_t)number, 4);
}

static bool is_absent(const Place *place) {
    int existing = open_beneath(place->folder, place->path, O_PATH);
    if (existing >= 0) close(existing);
    return existing < 0;
}

static HOST_CALL(path_open) {
    Place place;
    int flags = open_flags(arguments[4], arguments[5], arguments[7]);
    locate(sandbox, arguments[0], arguments + 2, &place);
    if (flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)) require_writable(sandbox, &place);
    bool creating = !place.problem && flags & O_CREAT && is_absent(&place);
    if (creating) require_room(sandbox, &place);
    open_place(sandbox, &place, arguments[1], flags);
    if (!place.problem && creating) files_note_new(sandbox->files, place.opened, "", sandbox->now);
    if (!place.problem && flags & O_TRUNC) place.problem = wasi_note_change(sandbox, place.opened);
    return finish(&place, place.problem ? 0 : adopt(sandbox, &place, arguments));
}

static HOST_CALL(path_filestat_get) {
    Place place;
    locate(sandbox, arguments[0], arguments + 2, &place);
    open_place(sandbox, &place, arguments[1], O_PATH);
    return finish(&place,
                  place.problem ? 0 : wasi_put_filestat(sandbox, place.opened, arguments[4]));
}

static HOST_CALL(path_filestat_set_times) {
    Place place;
    locate(sandbox, arguments[0], arguments + 2, &place);
    require_writable(sandbox, &place);
    open_place(sandbox, &place, arguments[1], O_PATH);
    return finish(&place, place.problem ? 0 : wasi_set_times(sandbox, place.opened, arguments + 4));
}

static HOST_CALL(path_readlink) {
    Place place;
    char target[PATH_MAX];
    locate(sandbox, arguments[0], arguments + 1, &place);
    open_place(sandbox, &place, 0, O_PATH);
    ssize_t size = place.problem ? -1 : readlinkat(place.opened, "", target, sizeof target);
    if (size < 0) return finish(&place, WASI_INVAL);
    Bytes fitting = bytes_at(target, MIN((size_t)size, arguments[4]));
    return finish(&place, wasi_put(sandbox, arguments[3], fitting) |
                              wasi_put_int(sandbox, arguments[5], fitting.size, 4));
}

static uint64_t finish_making(Sandbox *sandbox, Place *place, int result) {
    uint64_t problem = wasi_result(result);
    if (!problem) files_note_new(sandbox->files, place->opened, place->name, sandbox->now);
    return finish(place, problem);
}

static HOST_CALL(path_create_directory) {
    Place place;
    open_parent(sandbox, arguments[0], arguments + 1, &place);
    require_room(sandbox, &place);
    return finish_making(sandbox, &place,
                         place.problem ? -1 : mkdirat(place.opened, place.name, 0777));
}

static HOST_CALL(path_remove) {
    Place place;
    int flags = bytes_are(sandbox->import->name, "path_remove_directory") ? AT_REMOVEDIR : 0;
    open_parent(sandbox, arguments[0], arguments + 1, &place);
    return finish(&place,
                  place.problem ? 0 : wasi_result(unlinkat(place.opened, place.name, flags)));
}

// The guest could never follow a link out of its mount, but the user's other tools would. A link
// that only leads downwards stays inside wherever it is later moved.
static bool leads_down(const char *target) {
    for (Bytes rest = bytes_of(target); rest.size;)
        if (bytes_are(bytes_split(&rest, '/'), "..")) return false;
    return *target != '/';
}

static HOST_CALL(path_symlink) {
    Place place;
    char target[PATH_MAX];
    open_parent(sandbox, arguments[2], arguments + 3, &place);
    if (!place.problem) place.problem = read_path(sandbox, arguments, target);
    if (!place.problem && !leads_down(target))
        place.problem = refuse(sandbox, place.mount, place.path,
                               "a link whose target is relative and has no \"..\"");
    require_room(sandbox, &place);
    return finish_making(sandbox, &place,
                         place.problem ? -1 : symlinkat(target, place.opened, place.name));
}

// A second name in a writable mount would make a read-only file writable, so both must be.
static uint64_t give_name(Sandbox *sandbox, uint64_t folder, const uint64_t *arguments,
                          bool keeping_old) {
    Place from, to;
    open_parent(sandbox, folder, arguments, &from);
    // Unlike the other calls, link follows a name with a trailing slash.
    if (!from.problem && keeping_old && strchr(from.name, '/')) from.problem = WASI_NOTDIR;
    if (from.problem) return finish(&from, 0);
    open_parent(sandbox, arguments[2], arguments + 3, &to);
    if (keeping_old) require_room(sandbox, &to);
    int result = to.problem    ? 0
                 : keeping_old ? linkat(from.opened, from.name, to.opened, to.name, 0)
                               : renameat(from.opened, from.name, to.opened, to.name);
    return finish(&from, finish(&to, wasi_result(result)));
}

static HOST_CALL(path_rename) { return give_name(sandbox, arguments[0], arguments + 1, false); }

static HOST_CALL(path_link) {
    return arguments[1] & LOOKUP_FOLLOW ? WASI_INVAL
                                        : give_name(sandbox, arguments[0], arguments + 2, true);
}

const HostEntry wasi_path_entries[] = {
    {"path_create_directory", "iii:i", WORK_FILE_CALL, path_create_directory},
    {"path_filestat_get", "iiiii:i", WORK_FILE_CALL, path_filestat_get},
    {"path_filestat_set_times", "iiiiIIi:i", WORK_FILE_CALL, path_filestat_set_times},
    {"path_link", "iiiiiii:i", WORK_FILE_CALL, path_link},
    {"path_open", "iiiiiIIii:i", WORK_FILE_CALL, path_open},
    {"path_readlink", "iiiiii:i", WORK_FILE_CALL, path_readlink},
    {"path_remove_directory", "iii:i", WORK_FILE_CALL, path_remove},
    {"path_rename", "iiiiii:i", WORK_FILE_CALL, path_rename},
    {"path_symlink", "iiiii:i", WORK_FILE_CALL, path_symlink},
    {"path_unlink_file", "iii:i", WORK_FILE_CALL, path_remove},
    {0},
};
