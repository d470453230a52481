// A guest's descriptors and the folders mounted for it. Every host path is opened by the kernel's
// own "beneath" resolution, so no name, link or race leads out of a mount.
#pragma once

#include "base/table.h"
#include "sandbox/policy.h"

#include <sys/stat.h>

#define MOST_BYTES_WRITTEN (1024 * MIB)
enum { MOST_DESCRIPTORS = 256, MOST_NAMES_MADE = 100000 };

typedef struct {
    bool open, preopened;
    int fd;                // the host's, or -1 for a standard stream
    int stream;            // which standard stream
    const FileRule *mount; // null for a standard stream
    uint8_t type;
    uint16_t flags;
    uint64_t rights, inherited_rights;
    Table listing; // a folder's names, as of the last read from its start
} Descriptor;

// What a guest is told about a file.
typedef struct {
    uint64_t inode;
    int64_t accessed, modified;
} Identity;

typedef struct Files {
    Pool pool;
    const Policy *policy;
    VECTOR(Descriptor) descriptors;
    int *roots;          // one for each rule, whatever the guest closes
    const char *scratch; // holds the private copies
    bool repeatable;     // inodes and times are made up, so that every run sees the same
    int64_t epoch;
    Table identities;
    uint64_t inodes, bytes_written, names_made;
} Files;

// When `repeatable`, writable mounts are private copies and every file dates from `epoch`.
Files *files_open(const Policy *policy, bool repeatable, int64_t epoch, Error *error);
void files_close(Files *files);

// Null unless open. Lent until a descriptor is next added.
Descriptor *files_descriptor(const Files *files, uint64_t number);

// Takes the host's descriptor, even on failure, when it returns -1.
int files_add(Files *files, Descriptor descriptor);
void descriptor_close(Descriptor *descriptor);

// As openat, but an escape from `folder` fails with EXDEV.
int open_beneath(int folder, const char *path, int flags);

Identity files_identity(Files *files, const struct stat *status);
void files_set_identity(Files *files, const struct stat *status, Identity identity);

// Gives a new file its own identity, though the host may have reused an inode for it.
void files_note_new(Files *files, int folder, const char *name, int64_t now);

// Reads a file by the path that the guest knows it by. False if there is none.
bool files_read(const Files *files, const char *guest_path, Buffer *contents);
