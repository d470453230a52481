// The numbers of WASI preview1, and what its three files share.
#pragma once

#include "sandbox/host.h"

#include <sys/stat.h>

enum {
    WASI_OK = 0,
    WASI_BADF = 8,
    WASI_EXIST = 20,
    WASI_FAULT = 21,
    WASI_INVAL = 28,
    WASI_IO = 29,
    WASI_ISDIR = 31,
    WASI_MFILE = 33,
    WASI_NAMETOOLONG = 37,
    WASI_NOENT = 44,
    WASI_NOMEM = 48,
    WASI_NOSPC = 51,
    WASI_NOSYS = 52,
    WASI_NOTDIR = 54,
    WASI_NOTSOCK = 57,
    WASI_NOTSUP = 58,
    WASI_PERM = 63,
    WASI_SPIPE = 70,
};

enum {
    FILETYPE_UNKNOWN,
    FILETYPE_BLOCK_DEVICE,
    FILETYPE_DIRECTORY = 3,
    FILETYPE_REGULAR,
    FILETYPE_SYMLINK = 7
};
enum { FDFLAG_APPEND = 1, FDFLAG_NONBLOCK = 4 };
enum {
    RIGHT_READ = 1 << 1,
    RIGHT_SEEK = 1 << 2,
    RIGHT_TELL = 1 << 5,
    RIGHT_WRITE = 1 << 6,
    RIGHT_ALLOCATE = 1 << 8,
    RIGHT_SET_SIZE = 1 << 22,
    ALL_RIGHTS = (1 << 28) - 1,
    FOLDER_RIGHTS = ALL_RIGHTS & ~(RIGHT_READ | RIGHT_SEEK | RIGHT_TELL | RIGHT_WRITE |
                                   RIGHT_ALLOCATE | RIGHT_SET_SIZE),
};

// The current errno, in WASI's numbering.
uint64_t wasi_errno(void);

// WASI_OK unless `result` is negative.
static inline uint64_t wasi_result(int64_t result) { return result < 0 ? wasi_errno() : WASI_OK; }

// These return WASI_OK or WASI_FAULT.
uint64_t wasi_put(Sandbox *sandbox, uint64_t address, Bytes bytes);
uint64_t wasi_put_int(Sandbox *sandbox, uint64_t address, uint64_t value, size_t size);

int64_t wasi_now(const Sandbox *sandbox);

// Describes a host file, or sets its times, given any descriptor for it.
uint64_t wasi_put_filestat(Sandbox *sandbox, int fd, uint64_t address);
uint64_t wasi_set_times(Sandbox *sandbox, int fd, const uint64_t arguments[static 3]);

// Dates a change to a file by the virtual clock. On the real one, the host has done so.
uint64_t wasi_note_change(Sandbox *sandbox, int fd);

// Counts a write to a read-only mount as a denial, and returns the error for the guest.
uint64_t wasi_refuse_write(Sandbox *sandbox, const FileRule *mount, const char *path);
