// The parts of WASI that touch no file: arguments, clocks, entropy, sleep and exit.
#include "sandbox/wasi.h"

#include "engine/work.h"
#include "sandbox/files.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>

// After this many reads with no wait between, a guest is taken to be spinning on the clock.
enum { PATIENT_READS = 10000, CLOCK_IDS = 2 };

uint64_t wasi_errno(void) {
    // In WASI's order, from 1.
    static const int known[] = {
        E2BIG,        EACCES,          EADDRINUSE, EADDRNOTAVAIL, EAFNOSUPPORT, EAGAIN,
        EALREADY,     EBADF,           EBADMSG,    EBUSY,         ECANCELED,    ECHILD,
        ECONNABORTED, ECONNREFUSED,    ECONNRESET, EDEADLK,       EDESTADDRREQ, EDOM,
        EDQUOT,       EEXIST,          EFAULT,     EFBIG,         EHOSTUNREACH, EIDRM,
        EILSEQ,       EINPROGRESS,     EINTR,      EINVAL,        EIO,          EISCONN,
        EISDIR,       ELOOP,           EMFILE,     EMLINK,        EMSGSIZE,     EMULTIHOP,
        ENAMETOOLONG, ENETDOWN,        ENETRESET,  ENETUNREACH,   ENFILE,       ENOBUFS,
        ENODEV,       ENOENT,          ENOEXEC,    ENOLCK,        ENOLINK,      ENOMEM,
        ENOMSG,       ENOPROTOOPT,     ENOSPC,     ENOSYS,        ENOTCONN,     ENOTDIR,
        ENOTEMPTY,    ENOTRECOVERABLE, ENOTSOCK,   ENOTSUP,       ENOTTY,       ENXIO,
        EOVERFLOW,    EOWNERDEAD,      EPERM,      EPIPE,         EPROTO,       EPROTONOSUPPORT,
        EPROTOTYPE,   ERANGE,          EROFS,      ESPIPE,        ESRCH,        ESTALE,
        ETIMEDOUT,    ETXTBSY,         EXDEV,
    };
    for (size_t i = 0; i < COUNT(known); i++)
        if (known[i] == errno) return i + 1;
    return WASI_IO;
}

uint64_t wasi_put(Sandbox *sandbox, uint64_t address, Bytes bytes) {
    uint8_t *to = sandbox_memory(sandbox, address, bytes.size);
    if (to) bytes_copy(to, bytes);
    return to ? WASI_OK : WASI_FAULT;
}

uint64_t wasi_put_int(Sandbox *sandbox, uint64_t address, uint64_t value, size_t size) {
    return wasi_put(sandbox, address, bytes_at(&value, size));
}

static const char *const *strings_asked_for(const Sandbox *sandbox) {
    static const char *const none[] = {NULL};
    bool arguments = bytes_start_with(sandbox->import->name, "args");
    const char *const *strings = arguments ? sandbox->setup.arguments : sandbox->setup.environment;
    return strings ? strings : none;
}

static HOST_CALL(strings_sizes_get) {
    uint64_t count = 0, size = 0;
    for (const char *const *string = strings_asked_for(sandbox); *string; string++, count++)
        size += strlen(*string) + 1;
    return wasi_put_int(sandbox, arguments[0], count, 4) |
           wasi_put_int(sandbox, arguments[1], size, 4);
}

static HOST_CALL(strings_get) {
    uint64_t pointer = arguments[0], address = arguments[1], problem = WASI_OK;
    for (const char *const *string = strings_asked_for(sandbox); *string; string++, pointer += 4) {
        Bytes terminated = bytes_at(*string, strlen(*string) + 1);
        problem |=
            wasi_put_int(sandbox, pointer, address, 4) | wasi_put(sandbox, address, terminated);
        address += terminated.size;
    }
    return problem;
}

int64_t wasi_now(const Sandbox *sandbox) {
    if (sandbox->setup.clock != CLOCK_REAL) return sandbox->now;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

static int64_t clock_reading(const Sandbox *sandbox, uint64_t id) {
    return id == 1 && sandbox->setup.clock == CLOCK_REAL ? real_time() : wasi_now(sandbox);
}

static HOST_CALL(clock_res_get) {
    return arguments[0] < CLOCK_IDS ? wasi_put_int(sandbox, arguments[1], 1, 8) : WASI_INVAL;
}

static HOST_CALL(clock_time_get) {
    if (arguments[0] >= CLOCK_IDS) return WASI_INVAL;
    if (sandbox->setup.clock == CLOCK_VIRTUAL && ++sandbox->clock_reads > PATIENT_READS) {
        sandbox_wait(sandbox, MILLISECOND, ENDING_OVERRAN, "the clock");
        sandbox->clock_reads = PATIENT_READS;
    }
    return wasi_put_int(sandbox, arguments[2], (uint64_t)clock_reading(sandbox, arguments[0]), 8);
}

static HOST_CALL(random_get) {
    uint8_t *bytes = sandbox_memory(sandbox, arguments[0], arguments[1]);
    if (!bytes) return WASI_FAULT;
    sandbox_charge(sandbox, (int64_t)arguments[1] * WORK_ENTROPY_BYTE);
    if (sandbox->setup.clock == CLOCK_REAL)
        arc4random_buf(bytes, arguments[1]);
    else
        entropy_read(&sandbox->entropy, bytes, arguments[1]);
    return WASI_OK;
}

enum { SUBSCRIBE_CLOCK, SUBSCRIBE_READ, SUBSCRIBE_WRITE, ABSOLUTE_TIME = 1 };

typedef struct {
    uint64_t userdata;
    uint8_t type, padding[7];
    uint32_t id; // a clock's or a descriptor's
    uint64_t timeout, precision;
    uint16_t flags;
} Subscription;

typedef struct {
    uint64_t userdata;
    uint16_t error;
    uint8_t type, rest[21];
} Readiness;

// How long until it fires. Files are always ready, and to a game so is every clock.
static int64_t delay_of(const Sandbox *sandbox, const Subscription *subscription) {
    if (subscription->type != SUBSCRIBE_CLOCK || sandbox->setup.clock == CLOCK_FROZEN) return 0;
    int64_t timeout = (int64_t)MIN(subscription->timeout, INT64_MAX);
    if (subscription->flags != ABSOLUTE_TIME) return timeout;
    return MAX(saturating_add(timeout, -clock_reading(sandbox, subscription->id)), 0);
}

static uint64_t check_subscription(const Sandbox *sandbox, const Subscription *subscription) {
    if (subscription->type > SUBSCRIBE_WRITE) return WASI_INVAL;
    if (subscription->type != SUBSCRIBE_CLOCK || !subscription->flags) return WASI_OK;
    if (subscription->flags != ABSOLUTE_TIME) return WASI_INVAL;
    return sandbox->setup.clock == CLOCK_FROZEN ? WASI_NOTSUP : WASI_OK;
}

static void sleep_for(Sandbox *sandbox, int64_t delay) {
    int64_t real = sandbox->setup.clock == CLOCK_REAL ? MIN(delay, sandbox_time_left(sandbox)) : 0;
    if (real) nanosleep(&(struct timespec){real / SECOND, real % SECOND}, NULL);
    if (delay) sandbox_wait(sandbox, delay, ENDING_OVERRAN, "a sleep to end");
}

static HOST_CALL(poll_oneoff) {
    uint64_t count = arguments[2], ready = 0;
    if (!count) return WASI_INVAL;
    const uint8_t *in = sandbox_memory(sandbox, arguments[0], count * sizeof(Subscription));
    uint8_t *out = sandbox_memory(sandbox, arguments[1], count * sizeof(Readiness));
    if (!in || !out) return WASI_FAULT;
    sandbox_charge(sandbox, (int64_t)count * WORK_HOST_CALL);
    Subscription subscription;
    int64_t soonest = INT64_MAX;
    for (uint64_t i = 0; i < count; i++) {
        memcpy(&subscription, in + i * sizeof subscription, sizeof subscription);
        uint64_t problem = check_subscription(sandbox, &subscription);
        if (problem) return problem;
        soonest = MIN(soonest, delay_of(sandbox, &subscription));
    }
    for (uint64_t i = 0; i < count; i++) {
        memcpy(&subscription, in + i * sizeof subscription, sizeof subscription);
        if (delay_of(sandbox, &subscription) > soonest) continue;
        bool closed = subscription.type != SUBSCRIBE_CLOCK &&
                      !files_descriptor(sandbox->files, subscription.id);
        Readiness event = {
            subscription.userdata, closed ? WASI_BADF : WASI_OK, subscription.type, {0}};
        memcpy(out + ready++ * sizeof event, &event, sizeof event);
    }
    sleep_for(sandbox, soonest);
    return wasi_put_int(sandbox, arguments[3], ready, 4);
}

static HOST_CALL(proc_exit) {
    sandbox_stop(sandbox, ENDING_EXITED, "exited with status %u", (unsigned)arguments[0]);
    sandbox->outcome.exit = (uint32_t)arguments[0];
    sandbox->exited = true;
    return 0;
}

static HOST_CALL(succeed) { return WASI_OK; }
static HOST_CALL(unsupported) { return WASI_NOSYS; }

static HOST_CALL(no_sockets) {
    return files_descriptor(sandbox->files, arguments[0]) ? WASI_NOTSOCK : WASI_BADF;
}

const HostEntry wasi_entries[] = {
    {"args_get", "ii:i", WORK_HOST_CALL, strings_get},
    {"args_sizes_get", "ii:i", WORK_HOST_CALL, strings_sizes_get},
    {"environ_get", "ii:i", WORK_HOST_CALL, strings_get},
    {"environ_sizes_get", "ii:i", WORK_HOST_CALL, strings_sizes_get},
    {"clock_res_get", "ii:i", WORK_HOST_CALL, clock_res_get},
    {"clock_time_get", "iIi:i", WORK_HOST_CALL, clock_time_get},
    {"random_get", "ii:i", WORK_HOST_CALL, random_get},
    {"poll_oneoff", "iiii:i", WORK_HOST_CALL, poll_oneoff},
    {"proc_exit", "i:", WORK_HOST_CALL, proc_exit},
    {"proc_raise", "i:i", WORK_HOST_CALL, unsupported},
    {"sched_yield", ":i", WORK_HOST_CALL, succeed},
    {"sock_accept", "iii:i", WORK_HOST_CALL, no_sockets},
    {"sock_recv", "iiiiii:i", WORK_HOST_CALL, no_sockets},
    {"sock_send", "iiiii:i", WORK_HOST_CALL, no_sockets},
    {"sock_shutdown", "ii:i", WORK_HOST_CALL, no_sockets},
    {0},
};
