// WASI's calls on an open descriptor.
#include "base/file.h"
#include "engine/work.h"
#include "sandbox/files.h"
#include "sandbox/wasi.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

enum { MOST_VECTORS = 1024, LAST_ADVICE = 5 };
enum { SET_ACCESSED = 1, SET_ACCESSED_NOW = 2, SET_MODIFIED = 4, SET_MODIFIED_NOW = 8 };

typedef uint64_t DescriptorCall(Sandbox *sandbox, Descriptor *descriptor,
                                const uint64_t *arguments);

// Defines a call whose first argument must be an open descriptor.
#define DESCRIPTOR_CALL(name)                                                                      \
    static DescriptorCall name##_open;                                                             \
    static HOST_CALL(name) { return with_descriptor(sandbox, arguments, name##_open); }            \
    static uint64_t name##_open(Sandbox *sandbox, Descriptor *descriptor, const uint64_t *arguments)

static uint64_t with_descriptor(Sandbox *sandbox, const uint64_t *arguments, DescriptorCall *call) {
    Descriptor *descriptor = files_descriptor(sandbox->files, arguments[0]);
    if (descriptor && descriptor->mount) sandbox_charge(sandbox, WORK_FILE_CALL);
    return descriptor ? call(sandbox, descriptor, arguments) : WASI_BADF;
}

static uint8_t filetype_of(mode_t mode) {
    if (S_ISDIR(mode)) return FILETYPE_DIRECTORY;
    return S_ISREG(mode) ? FILETYPE_REGULAR : S_ISLNK(mode) ? FILETYPE_SYMLINK : FILETYPE_UNKNOWN;
}

typedef struct {
    uint64_t device, inode, type, links, size;
    int64_t accessed, modified, changed;
} Filestat;

uint64_t wasi_put_filestat(Sandbox *sandbox, int fd, uint64_t address) {
    struct stat status;
    if (fstat(fd, &status) != 0) return wasi_errno();
    Identity identity = files_identity(sandbox->files, &status);
    bool folder = S_ISDIR(status.st_mode); // whose size and links depend on the host's file system
    Filestat filestat = {sandbox->files->repeatable ? 1 : status.st_dev,
                         identity.inode,
                         filetype_of(status.st_mode),
                         folder ? 1 : status.st_nlink,
                         folder ? 0 : (uint64_t)status.st_size,
                         identity.accessed,
                         identity.modified,
                         identity.modified};
    return wasi_put(sandbox, address, bytes_at(&filestat, sizeof filestat));
}

uint64_t wasi_set_times(Sandbox *sandbox, int fd, const uint64_t arguments[static 3]) {
    uint64_t flags = arguments[2];
    struct stat status;
    if (flags & flags >> 1 & (SET_ACCESSED | SET_MODIFIED)) return WASI_INVAL;
    if (fstat(fd, &status) != 0) return wasi_errno();
    Identity identity = files_identity(sandbox->files, &status);
    if (flags & SET_ACCESSED) identity.accessed = (int64_t)MIN(arguments[0], INT64_MAX);
    if (flags & SET_MODIFIED) identity.modified = (int64_t)MIN(arguments[1], INT64_MAX);
    if (flags & SET_ACCESSED_NOW) identity.accessed = wasi_now(sandbox);
    if (flags & SET_MODIFIED_NOW) identity.modified = wasi_now(sandbox);
    if (sandbox->files->repeatable)
        return files_set_identity(sandbox->files, &status, identity), WASI_OK;
    struct timespec times[] = {{identity.accessed / SECOND, identity.accessed % SECOND},
                               {identity.modified / SECOND, identity.modified % SECOND}};
    return wasi_result(utimensat(fd, "", times, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW));
}

uint64_t wasi_note_change(Sandbox *sandbox, int fd) {
    if (!sandbox->files->repeatable) return WASI_OK;
    return wasi_set_times(sandbox, fd, (uint64_t[]){0, 0, SET_MODIFIED_NOW});
}

static uint64_t check_writable(Sandbox *sandbox, const Descriptor *descriptor) {
    if (!descriptor->mount) return WASI_BADF;
    if (descriptor->mount->writable) return WASI_OK;
    return wasi_refuse_write(sandbox, descriptor->mount, "");
}

// Counts what a file could grow by against the sandbox's limit, and dates the change.
static uint64_t prepare_growth(Sandbox *sandbox, const Descriptor *descriptor, uint64_t end,
                               uint64_t written) {
    struct stat status;
    if (fstat(descriptor->fd, &status) != 0) return wasi_errno();
    uint64_t growth = MAX(written, end - MIN(end, (uint64_t)status.st_size));
    if (growth > MOST_BYTES_WRITTEN - sandbox->files->bytes_written) return WASI_NOSPC;
    sandbox->files->bytes_written += growth;
    return wasi_note_change(sandbox, descriptor->fd);
}

// Moves one buffer. An offset of -1 means the descriptor's own.
static uint64_t move(Sandbox *sandbox, const Descriptor *descriptor, Span span, int64_t offset,
                     bool writing, size_t *moved) {
    sandbox_charge(sandbox, (int64_t)span.size * WORK_HOST_BYTE);
    if (!descriptor->mount) {
        if (writing)
            sandbox_log(sandbox, descriptor->stream == 1 ? "stdout" : "stderr",
                        bytes_at(span.data, span.size), false);
        *moved = writing ? span.size : 0;
        return WASI_OK;
    }
    if (writing) {
        uint64_t start = (uint64_t)(offset < 0 ? lseek(descriptor->fd, 0, SEEK_CUR) : offset);
        uint64_t problem = prepare_growth(sandbox, descriptor, start + span.size, span.size);
        if (problem) return problem;
    }
    struct iovec vector = {span.data, span.size};
    ssize_t result = (writing ? pwritev2 : preadv2)(descriptor->fd, &vector, 1, offset, 0);
    *moved = (size_t)MAX(result, 0);
    return wasi_result(result);
}

DESCRIPTOR_CALL(fd_transfer) {
    Bytes name = sandbox->import->name;
    bool writing = bytes_contain(name, bytes_of("write")),
         positioned = bytes_start_with(name, "fd_p");
    if (!(descriptor->rights & (writing ? RIGHT_WRITE : RIGHT_READ))) return WASI_BADF;
    if (positioned && !descriptor->mount) return WASI_SPIPE;
    if (positioned && arguments[3] > INT64_MAX / 2) return WASI_INVAL;
    const uint8_t *vectors = sandbox_memory(sandbox, arguments[1], arguments[2] * 8);
    if (!vectors) return WASI_FAULT;
    uint64_t total = 0;
    for (uint64_t i = 0; i < MIN(arguments[2], MOST_VECTORS) && total < INT32_MAX / 2; i++) {
        uint32_t vector[2];
        memcpy(vector, vectors + i * 8, 8);
        sandbox_charge(sandbox, WORK_HOST_CALL);
        if (!vector[1]) continue;
        Span span = {sandbox_memory(sandbox, vector[0], vector[1]), vector[1]};
        size_t moved = 0;
        if (!span.data) return WASI_FAULT;
        uint64_t problem = move(sandbox, descriptor, span,
                                positioned ? (int64_t)(arguments[3] + total) : -1, writing, &moved);
        if (problem && !total) return problem;
        total += moved;
        if (moved < span.size) break;
    }
    return wasi_put_int(sandbox, arguments[positioned ? 4 : 3], total, 4);
}

static uint64_t seek(Sandbox *sandbox, const Descriptor *descriptor, int64_t offset,
                     uint64_t whence, uint64_t address) {
    static const int origins[] = {SEEK_SET, SEEK_CUR, SEEK_END};
    if (descriptor->type != FILETYPE_REGULAR) return descriptor->mount ? WASI_BADF : WASI_SPIPE;
    if (whence >= COUNT(origins)) return WASI_INVAL;
    off_t position = lseek(descriptor->fd, offset, origins[whence]);
    return position < 0 ? wasi_errno() : wasi_put_int(sandbox, address, (uint64_t)position, 8);
}

DESCRIPTOR_CALL(fd_seek) {
    return seek(sandbox, descriptor, (int64_t)arguments[1], arguments[2], arguments[3]);
}
DESCRIPTOR_CALL(fd_tell) { return seek(sandbox, descriptor, 0, 1, arguments[1]); }
DESCRIPTOR_CALL(fd_close) { return descriptor_close(descriptor), WASI_OK; }

// A sync would let a guest spend real time that is not counted, and the page cache loses nothing.
DESCRIPTOR_CALL(fd_sync) { return WASI_OK; }

DESCRIPTOR_CALL(fd_advise) {
    if (descriptor->type != FILETYPE_REGULAR) return WASI_BADF;
    return arguments[3] > LAST_ADVICE ? WASI_INVAL : WASI_OK;
}

static uint64_t resize(Sandbox *sandbox, const Descriptor *descriptor, uint64_t size,
                       bool may_shrink) {
    if (descriptor->type != FILETYPE_REGULAR) return WASI_BADF;
    uint64_t problem = check_writable(sandbox, descriptor);
    if (!problem) problem = prepare_growth(sandbox, descriptor, size, 0);
    struct stat status;
    if (problem ||
        (!may_shrink && fstat(descriptor->fd, &status) == 0 && (uint64_t)status.st_size >= size))
        return problem;
    return wasi_result(ftruncate(descriptor->fd, (off_t)size));
}

DESCRIPTOR_CALL(fd_filestat_set_size) { return resize(sandbox, descriptor, arguments[1], true); }

DESCRIPTOR_CALL(fd_allocate) {
    return resize(sandbox, descriptor, MIN(arguments[1], INT64_MAX) + MIN(arguments[2], INT64_MAX),
                  false);
}

DESCRIPTOR_CALL(fd_filestat_get) {
    if (descriptor->mount) return wasi_put_filestat(sandbox, descriptor->fd, arguments[1]);
    Filestat stream = {.type = descriptor->type, .links = 1};
    return wasi_put(sandbox, arguments[1], bytes_at(&stream, sizeof stream));
}

DESCRIPTOR_CALL(fd_filestat_set_times) {
    uint64_t problem = check_writable(sandbox, descriptor);
    return problem ? problem : wasi_set_times(sandbox, descriptor->fd, arguments + 1);
}

DESCRIPTOR_CALL(fd_fdstat_get) {
    uint64_t fdstat[] = {descriptor->type | (uint64_t)descriptor->flags << 16, descriptor->rights,
                         descriptor->inherited_rights};
    return wasi_put(sandbox, arguments[1], bytes_at(fdstat, sizeof fdstat));
}

DESCRIPTOR_CALL(fd_fdstat_set_flags) {
    if (arguments[1] & ~(uint64_t)(FDFLAG_APPEND | FDFLAG_NONBLOCK)) return WASI_INVAL;
    if (!descriptor->mount) return arguments[1] & FDFLAG_NONBLOCK ? WASI_NOSYS : WASI_OK;
    if (descriptor->type != FILETYPE_REGULAR) return WASI_BADF;
    descriptor->flags = (uint16_t)arguments[1];
    return wasi_result(
        fcntl(descriptor->fd, F_SETFL, descriptor->flags & FDFLAG_APPEND ? O_APPEND : 0));
}

// Rights were withdrawn from WASI; the policy decides instead.
DESCRIPTOR_CALL(fd_fdstat_set_rights) { return WASI_NOTSUP; }

DESCRIPTOR_CALL(fd_prestat_get) {
    if (!descriptor->mount || !descriptor->preopened) return WASI_BADF;
    return wasi_put_int(sandbox, arguments[1], strlen(descriptor->mount->guest) << 32, 8);
}

DESCRIPTOR_CALL(fd_prestat_dir_name) {
    if (!descriptor->mount || !descriptor->preopened) return WASI_BADF;
    Bytes name = bytes_of(descriptor->mount->guest);
    return arguments[2] < name.size ? WASI_NAMETOOLONG : wasi_put(sandbox, arguments[1], name);
}

DESCRIPTOR_CALL(fd_renumber) {
    Descriptor *target = files_descriptor(sandbox->files, arguments[1]);
    if (!target) return WASI_BADF;
    if (target == descriptor) return WASI_OK;
    descriptor_close(target);
    *target = *descriptor;
    *descriptor = (Descriptor){0};
    return WASI_OK;
}

// `shown` is what the guest sees; what lies above a folder is not its to look at.
static void list_entry(Sandbox *sandbox, Descriptor *descriptor, const char *shown,
                       const char *name) {
    struct stat status;
    sandbox_charge(sandbox, WORK_FILE_CALL);
    if (fstatat(descriptor->fd, name, &status, AT_SYMLINK_NOFOLLOW) != 0) return;
    uint64_t rest[] = {files_identity(sandbox->files, &status).inode,
                       strlen(shown) | (uint64_t)filetype_of(status.st_mode) << 32};
    sandbox_require_memory(
        sandbox, table_set(&descriptor->listing, bytes_of(shown), bytes_at(rest, sizeof rest)));
}

static uint64_t list_folder(Sandbox *sandbox, Descriptor *descriptor) {
    Pool pool = {0};
    Names names = {0};
    uint64_t problem = folder_list_at(&pool, descriptor->fd, ".", &names) ? WASI_OK : wasi_errno();
    table_free(&descriptor->listing);
    list_entry(sandbox, descriptor, ".", ".");
    list_entry(sandbox, descriptor, "..", ".");
    for (size_t i = 0; !problem && i < names.count; i++)
        list_entry(sandbox, descriptor, names.items[i], names.items[i]);
    pool_free(&pool);
    return problem;
}

DESCRIPTOR_CALL(fd_readdir) {
    if (descriptor->type != FILETYPE_DIRECTORY) return WASI_NOTDIR;
    uint8_t *out = sandbox_memory(sandbox, arguments[1], arguments[2]);
    if (!out) return WASI_FAULT;
    uint64_t problem = arguments[3] == 0 || !descriptor->listing.pairs.count
                           ? list_folder(sandbox, descriptor)
                           : WASI_OK;
    if (problem) return problem;
    size_t used = 0;
    for (uint64_t i = arguments[3]; i < descriptor->listing.pairs.count && used < arguments[2];
         i++) {
        uint64_t next = i + 1;
        const Pair *entry = &descriptor->listing.pairs.items[i];
        Bytes parts[] = {bytes_at(&next, sizeof next), entry->value, entry->key};
        for (size_t part = 0; part < COUNT(parts); part++) {
            Bytes fitting = bytes_first(parts[part], arguments[2] - used);
            bytes_copy(out + used, fitting);
            used += fitting.size;
        }
    }
    sandbox_charge(sandbox, (int64_t)used * WORK_HOST_BYTE);
    return wasi_put_int(sandbox, arguments[4], used, 4);
}

const HostEntry wasi_descriptor_entries[] = {
    {"fd_advise", "iIIi:i", WORK_HOST_CALL, fd_advise},
    {"fd_allocate", "iII:i", WORK_HOST_CALL, fd_allocate},
    {"fd_close", "i:i", WORK_HOST_CALL, fd_close},
    {"fd_datasync", "i:i", WORK_HOST_CALL, fd_sync},
    {"fd_fdstat_get", "ii:i", WORK_HOST_CALL, fd_fdstat_get},
    {"fd_fdstat_set_flags", "ii:i", WORK_HOST_CALL, fd_fdstat_set_flags},
    {"fd_fdstat_set_rights", "iII:i", WORK_HOST_CALL, fd_fdstat_set_rights},
    {"fd_filestat_get", "ii:i", WORK_HOST_CALL, fd_filestat_get},
    {"fd_filestat_set_size", "iI:i", WORK_HOST_CALL, fd_filestat_set_size},
    {"fd_filestat_set_times", "iIIi:i", WORK_HOST_CALL, fd_filestat_set_times},
    {"fd_pread", "iiiIi:i", WORK_HOST_CALL, fd_transfer},
    {"fd_prestat_dir_name", "iii:i", WORK_HOST_CALL, fd_prestat_dir_name},
    {"fd_prestat_get", "ii:i", WORK_HOST_CALL, fd_prestat_get},
    {"fd_pwrite", "iiiIi:i", WORK_HOST_CALL, fd_transfer},
    {"fd_read", "iiii:i", WORK_HOST_CALL, fd_transfer},
    {"fd_readdir", "iiiIi:i", WORK_HOST_CALL, fd_readdir},
    {"fd_renumber", "ii:i", WORK_HOST_CALL, fd_renumber},
    {"fd_seek", "iIii:i", WORK_HOST_CALL, fd_seek},
    {"fd_sync", "i:i", WORK_HOST_CALL, fd_sync},
    {"fd_tell", "ii:i", WORK_HOST_CALL, fd_tell},
    {"fd_write", "iiii:i", WORK_HOST_CALL, fd_transfer},
    {0},
};
