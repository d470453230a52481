#include "sandbox/files.h"

#include "base/file.h"
#include "sandbox/wasi.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STANDARD_STREAMS = 3, DEEPEST_COPY = 64 };

int open_beneath(int folder, const char *path, int flags) {
    struct open_how how = {.flags = (unsigned)(flags | O_CLOEXEC),
                           .mode = flags & O_CREAT ? 0666 : 0,
                           .resolve = RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS};
    long fd;
    // The kernel gives up on a ".." that races with any rename on the machine.
    for (int tries = 0; (fd = syscall(SYS_openat2, folder, path, &how, sizeof how)) < 0 &&
                        errno == EAGAIN && tries < 100;
         tries++) {
    }
    return (int)fd;
}

static bool copy_folder(int from, int to, int depth);

static bool copy_contents(int from, int to) {
    ssize_t sent;
    while ((sent = sendfile(to, from, NULL, 64 * MIB)) > 0) {
    }
    return sent == 0;
}

static bool copy_entry(int from, int to, const char *name, int depth) {
    struct stat status;
    if (fstatat(from, name, &status, AT_SYMLINK_NOFOLLOW) != 0) return false;
    if (S_ISLNK(status.st_mode)) {
        char target[PATH_MAX] = "";
        return readlinkat(from, name, target, sizeof target - 1) > 0 &&
               symlinkat(target, to, name) == 0;
    }
    bool folder = S_ISDIR(status.st_mode);
    if (!folder && !S_ISREG(status.st_mode)) return true;
    if (folder && mkdirat(to, name, 0700) != 0) return false;
    int source = open_beneath(from, name, O_RDONLY);
    int copy = source < 0 ? -1 : open_beneath(to, name, folder ? O_RDONLY : O_WRONLY | O_CREAT);
    bool copied =
        copy >= 0 && (folder ? copy_folder(source, copy, depth + 1) : copy_contents(source, copy));
    if (source >= 0) close(source);
    if (copy >= 0) close(copy);
    return copied;
}

static bool copy_folder(int from, int to, int depth) {
    Pool pool = {0};
    Names names = {0};
    errno = ELOOP;
    bool copied = depth < DEEPEST_COPY && folder_list_at(&pool, from, ".", &names);
    for (size_t i = 0; copied && i < names.count; i++)
        copied = copy_entry(from, to, names.items[i], depth);
    pool_free(&pool);
    return copied;
}

static int private_copy(Files *files, size_t rule, int original, Error *error) {
    if (!files->scratch && !(files->scratch = folder_make_scratch(&files->pool, error))) return -1;
    const char *path = pool_printf(&files->pool, "%s/%zu", files->scratch, rule);
    int copy = mkdir(path, 0700) == 0 ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (copy >= 0 && copy_folder(original, copy, 0)) return copy;
    error_write(error, "%s: cannot make a private copy: %m", files->policy->files.items[rule].host);
    if (copy >= 0) close(copy);
    return -1;
}

static bool mount_rule(Files *files, size_t index, Error *error) {
    const FileRule *rule = &files->policy->files.items[index];
    int root = open(rule->host, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (root < 0) return fail(error, "cannot mount %s: %m", rule->host);
    if (rule->writable && files->repeatable) {
        int original = root;
        root = private_copy(files, index, original, error);
        close(original);
        if (root < 0) return false;
    }
    files->roots[index] = root;
    Descriptor preopen = {.preopened = true,
                          .fd = open_beneath(root, ".", O_RDONLY),
                          .mount = rule,
                          .type = FILETYPE_DIRECTORY,
                          .rights = FOLDER_RIGHTS,
                          .inherited_rights = ALL_RIGHTS};
    if (preopen.fd < 0) return fail(error, "cannot mount %s: %m", rule->host);
    return files_add(files, preopen) >= 0 || fail_memory(error);
}

static bool mount_all(Files *files, Error *error) {
    size_t count = files->policy->files.count;
    files->roots = pool_new(&files->pool, int, count);
    if (!files->roots) return fail_memory(error);
    for (size_t i = 0; i < count; i++) files->roots[i] = -1;
    for (int stream = 0; stream < STANDARD_STREAMS; stream++) {
        Descriptor standard = {.fd = -1,
                               .stream = stream,
                               .type = FILETYPE_BLOCK_DEVICE,
                               .rights = stream ? RIGHT_WRITE : RIGHT_READ};
        if (files_add(files, standard) < 0) return fail_memory(error);
    }
    for (size_t i = 0; i < count && !files->policy->denied[CAPABILITY_FS]; i++)
        if (!mount_rule(files, i, error)) return false;
    return true;
}

Files *files_open(const Policy *policy, bool repeatable, int64_t epoch, Error *error) {
    Files *files = malloc(sizeof *files);
    if (!files) return fail_memory(error), NULL;
    *files = (Files){.policy = policy, .repeatable = repeatable, .epoch = epoch};
    if (mount_all(files, error)) return files;
    files_close(files);
    return NULL;
}

void descriptor_close(Descriptor *descriptor) {
    if (descriptor->open && descriptor->fd >= 0) close(descriptor->fd);
    table_free(&descriptor->listing);
    descriptor->open = false;
}

void files_close(Files *files) {
    if (!files) return;
    EACH(descriptor, &files->descriptors) descriptor_close(descriptor);
    for (size_t i = 0; files->roots && i < files->policy->files.count; i++)
        if (files->roots[i] >= 0) close(files->roots[i]);
    if (files->scratch) folder_remove(files->scratch);
    free(files->descriptors.items);
    table_free(&files->identities);
    pool_free(&files->pool);
    free(files);
}

Descriptor *files_descriptor(const Files *files, uint64_t number) {
    bool open = number < files->descriptors.count && files->descriptors.items[number].open;
    return open ? &files->descriptors.items[number] : NULL;
}

int files_add(Files *files, Descriptor descriptor) {
    size_t number = 0;
    descriptor.open = true;
    while (files_descriptor(files, number)) number++;
    if (number < files->descriptors.count) {
        files->descriptors.items[number] = descriptor;
    } else if (number == MOST_DESCRIPTORS || !vector_push(&files->descriptors, descriptor)) {
        descriptor_close(&descriptor);
        return -1;
    }
    return (int)number;
}

typedef struct {
    uint64_t device, inode;
} FileKey;

static int64_t nanoseconds(struct timespec time) {
    return saturating_add(saturating_multiply(time.tv_sec, SECOND), time.tv_nsec);
}

// Without the memory to remember it, a file gets a new identity next time, which is harmless.
void files_set_identity(Files *files, const struct stat *status, Identity identity) {
    FileKey key = {status->st_dev, status->st_ino};
    table_set(&files->identities, bytes_at(&key, sizeof key), bytes_at(&identity, sizeof identity));
}

Identity files_identity(Files *files, const struct stat *status) {
    Identity identity = {status->st_ino, nanoseconds(status->st_atim),
                         nanoseconds(status->st_mtim)};
    if (!files->repeatable) return identity;
    FileKey key = {status->st_dev, status->st_ino};
    const Bytes *known = table_get(&files->identities, bytes_at(&key, sizeof key));
    if (known)
        bytes_copy(&identity, *known);
    else
        files_set_identity(files, status,
                           identity = (Identity){++files->inodes, files->epoch, files->epoch});
    return identity;
}

void files_note_new(Files *files, int folder, const char *name, int64_t now) {
    struct stat status;
    if (files->repeatable &&
        fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH) == 0)
        files_set_identity(files, &status, (Identity){++files->inodes, now, now});
}

bool files_read(const Files *files, const char *guest_path, Buffer *contents) {
    int root = -1;
    size_t longest = 0;
    for (size_t i = 0; i < files->policy->files.count; i++) {
        const char *mount = files->policy->files.items[i].guest;
        size_t size = strlen(mount);
        bool inside = strncmp(guest_path, mount, size) == 0 &&
                      (guest_path[size] == '/' || mount[size - 1] == '/');
        if (inside && size > longest) root = files->roots[i], longest = size;
    }
    const char *inner = guest_path + longest + strspn(guest_path + longest, "/");
    int fd = root < 0 ? -1 : open_beneath(root, inner, O_RDONLY | O_NONBLOCK);
    if (fd < 0) return false;
    bool found = file_read(label_printf("/proc/self/fd/%d", fd).text, 64 * MIB, contents, NULL);
    close(fd);
    return found;
}
