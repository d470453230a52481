#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int spawn(pid_t *child, const char *const *arguments, const char *folder, int output) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int problem = posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
    if (!problem) problem = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!problem) problem = posix_spawn_file_actions_addchdir_np(&actions, folder);
    if (!problem)
        problem = posix_spawnp(child, arguments[0], &actions, NULL, (char **)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return problem;
}

bool process_run(const char *const *arguments, const char *folder, Buffer *output, Error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return fail_errno(error, arguments[0]);
    pid_t child = 0;
    int problem = spawn(&child, arguments, folder, output ? ends[1] : STDERR_FILENO);
    close(ends[1]);
    char chunk[4096];
    for (ssize_t got; output && (got = read(ends[0], chunk, sizeof chunk)) > 0;)
        buffer_add(output, bytes_at(chunk, (size_t)got));
    close(ends[0]);
    if (problem == ENOENT) return fail(error, "%s is not installed, or not on PATH", arguments[0]);
    errno = problem;
    int status;
    if (problem || waitpid(child, &status, 0) < 0) return fail_errno(error, arguments[0]);
    if (output && output->failed) return fail_memory(error);
    return status == 0 || fail(error, "%s %s failed", arguments[0], arguments[1]);
}

bool peer_start(Peer *peer, const char *command, Error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_errno(error, command);
    pid_t pid = fork();
    if (pid == 0) {
        setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        signal(SIGPIPE, SIG_DFL);
        if (dup2(ends[1], STDIN_FILENO) >= 0 && dup2(ends[1], STDOUT_FILENO) >= 0)
            execl("/bin/sh", "sh", "-c", command, (char *)NULL);
        _exit(127);
    }
    if (pid < 0)
        fail_errno(error, command), close(ends[0]);
    else
        setpgid(pid, pid), *peer = (Peer){pid, ends[0]};
    close(ends[1]);
    return pid > 0;
}

void peer_stop(Peer *peer) {
    if (!peer->pid) return;
    close(peer->socket);
    kill(-peer->pid, SIGKILL);
    waitpid(peer->pid, NULL, 0);
    peer->pid = 0;
}
