// The plugin that the conformance suite runs in a host. Each export tries one thing, and outputs
// "ok", "refused" or what it read. Two arguments are separated by a newline. It calls WASI itself,
// so that no library tidies a path on the way.
#include <stddef.h>
#include <stdint.h>

#define IMPORT(module, name) __attribute__((import_module(module), import_name(name)))
#define ENV(name) IMPORT("extism:host/env", name)
#define WASI(name) IMPORT("wasi_snapshot_preview1", name)
#define EXPORT(name) __attribute__((export_name(#name))) int export_##name(void)

ENV("alloc") uint64_t env_alloc(uint64_t size);
ENV("length") uint64_t env_length(uint64_t block);
ENV("load_u8") uint32_t env_load_u8(uint64_t at);
ENV("store_u8") void env_store_u8(uint64_t at, uint32_t value);
ENV("input_length") uint64_t env_input_length(void);
ENV("input_load_u8") uint32_t env_input_load_u8(uint64_t at);
ENV("output_set") void env_output_set(uint64_t block, uint64_t size);
ENV("http_request") uint64_t env_http_request(uint64_t request, uint64_t body);
ENV("var_get") uint64_t env_var_get(uint64_t key);
ENV("var_set") void env_var_set(uint64_t key, uint64_t value);

typedef struct {
    const char *data;
    size_t size;
} Text;

WASI("fd_prestat_get") int fd_prestat_get(int fd, uint32_t *prestat);
WASI("fd_prestat_dir_name") int fd_prestat_dir_name(int fd, char *name, size_t size);
WASI("fd_read") int fd_read(int fd, const Text *vectors, size_t count, size_t *moved);
WASI("fd_write") int fd_write(int fd, const Text *vectors, size_t count, size_t *moved);
WASI("fd_close") int fd_close(int fd);
WASI("path_open")
int path_open(int fd, int lookup, const char *path, size_t size, int open, uint64_t rights,
              uint64_t inherited, int flags, int *opened);
WASI("path_create_directory") int path_create_directory(int fd, const char *path, size_t size);
WASI("path_unlink_file") int path_unlink_file(int fd, const char *path, size_t size);
WASI("path_rename")
int path_rename(int fd, const char *path, size_t size, int to_fd, const char *to, size_t to_size);
WASI("path_link")
int path_link(int fd, int lookup, const char *path, size_t size, int to_fd, const char *to,
              size_t to_size);
WASI("path_symlink")
int path_symlink(const char *target, size_t target_size, int fd, const char *path, size_t size);

enum { FIRST_PREOPEN = 3, FOLLOW = 1, CREATE = 1, TRUNCATE = 8, RIGHT_READ = 2, RIGHT_WRITE = 64 };

static char input[4096], scratch[4096];

static Text argument(int which) {
    size_t size = env_input_length() < sizeof input ? env_input_length() : sizeof input, end = 0;
    for (size_t at = 0; at < size; at++) input[at] = (char)env_input_load_u8(at);
    while (end < size && input[end] != '\n') end++;
    return which == 0 ? (Text){input, end}
                      : (Text){input + end + 1, end < size ? size - end - 1 : 0};
}

static uint64_t to_host(Text text) {
    uint64_t block = env_alloc(text.size);
    for (size_t at = 0; at < text.size; at++) env_store_u8(block + at, (uint8_t)text.data[at]);
    return block;
}

static int say(Text text) { return env_output_set(to_host(text), text.size), 0; }
static int say_block(uint64_t block) { return env_output_set(block, env_length(block)), 0; }
static int outcome(int error) { return say(error ? (Text){"refused", 7} : (Text){"ok", 2}); }

typedef struct {
    int fd;
    Text path;
} Place;

// The preopen whose name starts the path, and the rest of the path exactly as it was given.
static Place place(int which) {
    Text path = argument(which);
    uint32_t prestat[2];
    for (int fd = FIRST_PREOPEN; fd_prestat_get(fd, prestat) == 0; fd++) {
        size_t size = prestat[1], same = 0;
        if (size >= path.size || fd_prestat_dir_name(fd, scratch, size)) continue;
        while (same < size && scratch[same] == path.data[same]) same++;
        if (same == size && path.data[size] == '/')
            return (Place){fd, {path.data + size + 1, path.size - size - 1}};
    }
    return (Place){-1, path};
}

static int open_first(int flags, uint64_t rights) {
    Place at = place(0);
    int fd;
    return path_open(at.fd, FOLLOW, at.path.data, at.path.size, flags, rights, 0, 0, &fd) ? -1 : fd;
}

EXPORT(read) {
    int fd = open_first(0, RIGHT_READ);
    Text contents = {scratch, sizeof scratch};
    return fd < 0 || fd_read(fd, &contents, 1, &contents.size) || fd_close(fd) ? outcome(1)
                                                                               : say(contents);
}

EXPORT(write) {
    int fd = open_first(CREATE | TRUNCATE, RIGHT_WRITE);
    Text contents = argument(1);
    return outcome(fd < 0 || fd_write(fd, &contents, 1, &contents.size) || fd_close(fd));
}

// Asks for no right to write, which is all that some hosts look at.
EXPORT(truncate) { return outcome(open_first(TRUNCATE, RIGHT_READ) < 0); }
EXPORT(create) { return outcome(open_first(CREATE, RIGHT_READ) < 0); }

EXPORT(mkdir) {
    Place at = place(0);
    return outcome(path_create_directory(at.fd, at.path.data, at.path.size));
}

EXPORT(unlink) {
    Place at = place(0);
    return outcome(path_unlink_file(at.fd, at.path.data, at.path.size));
}

EXPORT(rename) {
    Place from = place(0), to = place(1);
    return outcome(
        path_rename(from.fd, from.path.data, from.path.size, to.fd, to.path.data, to.path.size));
}

EXPORT(link) {
    Place from = place(0), to = place(1);
    return outcome(
        path_link(from.fd, 0, from.path.data, from.path.size, to.fd, to.path.data, to.path.size));
}

EXPORT(symlink) {
    Place at = place(1);
    Text target = argument(0);
    return outcome(path_symlink(target.data, target.size, at.fd, at.path.data, at.path.size));
}

// The argument is the request's JSON.
EXPORT(fetch) { return say_block(env_http_request(to_host(argument(0)), 0)); }

EXPORT(remember) {
    env_var_set(to_host((Text){"v", 1}), to_host(argument(0)));
    return say_block(env_var_get(to_host((Text){"v", 1})));
}
