#include "suite/workers.h"

#include "base/duration.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_WORKERS = 256, POLL_MILLISECONDS = 50 };

// In the place of a reply's size.
#define NO_MEMORY (SIZE_MAX - 1)

typedef struct {
    pid_t pid; // 0 if there is no process
    int socket;
    bool busy;
    size_t job;
    int64_t began, time_before, memory;
    Buffer reply; // its size, and then the job's output
} Worker;

typedef struct {
    const Jobs *jobs;
    const char *scratch; // the workers' temporary folder, which outlives any that is killed
    Worker workers[MOST_WORKERS];
    size_t next;
} Crew;

static bool send_all(int socket, Bytes bytes) {
    for (ssize_t sent; bytes.size; bytes = bytes_after(bytes, (size_t)MAX(sent, 0)))
        if ((sent = send(socket, bytes.data, bytes.size, MSG_NOSIGNAL)) < 0 && errno != EINTR)
            return false;
    return true;
}

static void serve(const Crew *crew, int socket) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setenv("TMPDIR", crew->scratch, true);
    for (size_t job; recv(socket, &job, sizeof job, MSG_WAITALL) == sizeof job;) {
        Buffer output = {0};
        crew->jobs->work(crew->jobs->context, job, &output);
        size_t size = output.failed ? NO_MEMORY : output.size;
        if (!send_all(socket, bytes_at(&size, sizeof size)) ||
            !send_all(socket, buffer_bytes(&output)))
            _exit(1);
        buffer_free(&output);
    }
    _exit(0);
}

static int64_t processor_time(const Worker *worker) {
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(worker->pid, &clock) == 0) clock_gettime(clock, &used);
    return used.tv_sec * SECOND + used.tv_nsec;
}

static int64_t resident_memory(const Worker *worker) {
    Buffer text = {0};
    char *after_size;
    file_read(label_printf("/proc/%d/statm", worker->pid).text, KIB, &text, NULL);
    strtoll(buffer_text(&text), &after_size, 10);
    int64_t pages = strtoll(after_size, NULL, 10);
    buffer_free(&text);
    return pages * sysconf(_SC_PAGESIZE);
}

static bool hire(Crew *crew, Worker *worker, Error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_errno(error, "cannot start a worker");
    pid_t pid = fork();
    if (pid == 0) close(ends[0]), serve(crew, ends[1]);
    if (pid < 0) fail_errno(error, "cannot start a worker"), close(ends[0]);
    close(ends[1]);
    *worker = (Worker){.pid = MAX(pid, 0), .socket = ends[0]};
    return pid > 0;
}

static int dismiss(Worker *worker) {
    int status = 0;
    if (!worker->pid) return status;
    kill(worker->pid, SIGKILL);
    while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR) {
    }
    close(worker->socket);
    buffer_free(&worker->reply);
    *worker = (Worker){0};
    return status;
}

static bool assign(Crew *crew, Worker *worker, Error *error) {
    if (worker->busy || crew->next == crew->jobs->count) return true;
    if (!worker->pid && !hire(crew, worker, error)) return false;
    *worker = (Worker){worker->pid, worker->socket,         true, crew->next++,
                       real_time(), processor_time(worker), 0,    worker->reply};
    worker->reply.size = 0;
    // If the worker has died, reading will show it.
    send_all(worker->socket, bytes_at(&worker->job, sizeof worker->job));
    return true;
}

// False once the worker has gone.
static bool receive(Worker *worker) {
    if (!buffer_reserve(&worker->reply, 64 * KIB)) return true;
    ssize_t got = recv(worker->socket, worker->reply.data + worker->reply.size, 64 * KIB, 0);
    worker->reply.size += (size_t)MAX(got, 0);
    return got > 0 || (got < 0 && errno == EINTR);
}

// False when out of memory, which is no fault of the job's.
static bool attend(const Jobs *jobs, Worker *worker, bool readable) {
    bool alive = !readable || receive(worker);
    size_t size = SIZE_MAX, job = worker->job;
    Bytes reply = buffer_bytes(&worker->reply);
    if (reply.size >= sizeof size) memcpy(&size, reply.data, sizeof size);
    if (worker->reply.failed || size == NO_MEMORY) return false;
    JobResult result = {JOB_DONE, bytes_after(reply, sizeof size), 0,
                        MAX(processor_time(worker) - worker->time_before, 0), 0};
    int64_t waited = real_time() - worker->began;
    if (waited > POLL_MILLISECONDS * MILLISECOND)
        worker->memory = MAX(worker->memory, resident_memory(worker));
    result.memory = worker->memory;
    if (result.time > jobs->time_budget || waited > jobs->wall_limit)
        result.end = JOB_OUT_OF_TIME;
    else if (result.memory > jobs->memory_budget)
        result.end = JOB_OUT_OF_MEMORY;
    else if (!alive)
        result.end = JOB_CRASHED;
    else if (result.output.size != size)
        return true;
    worker->busy = false;
    if (result.end != JOB_DONE) result.output = (Bytes){0}, result.status = dismiss(worker);
    jobs->done(jobs->context, job, &result);
    return true;
}

static bool run_all(Crew *crew, size_t size, Error *error) {
    for (;;) {
        struct pollfd waiting[MOST_WORKERS];
        bool any = false;
        for (size_t i = 0; i < size; i++) {
            if (!assign(crew, &crew->workers[i], error)) return false;
            waiting[i] =
                (struct pollfd){crew->workers[i].busy ? crew->workers[i].socket : -1, POLLIN, 0};
            any |= crew->workers[i].busy;
        }
        if (!any) return true;
        poll(waiting, size, POLL_MILLISECONDS);
        for (size_t i = 0; i < size; i++)
            if (crew->workers[i].busy && !attend(crew->jobs, &crew->workers[i], waiting[i].revents))
                return fail_memory(error);
    }
}

bool workers_run(const Jobs *jobs, Error *error) {
    if (!jobs->count) return true;
    Pool pool = {0};
    Crew crew = {.jobs = jobs, .scratch = folder_make_scratch(&pool, error)};
    size_t size = MIN(MIN(jobs->workers, jobs->count), MOST_WORKERS);
    bool ran = crew.scratch && run_all(&crew, size, error);
    for (size_t i = 0; i < size; i++) dismiss(&crew.workers[i]);
    if (crew.scratch) folder_remove(crew.scratch);
    pool_free(&pool);
    return ran;
}
