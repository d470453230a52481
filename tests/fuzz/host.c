// Whatever a sandbox host answers, its client goes on or gives a reason. The linker puts a socket
// that holds the input in the place of the host's process.
#include "base/duration.h"
#include "base/process.h"
#include "conform/hosts.h"
#include "fuzz.h"

#include <sys/socket.h>
#include <unistd.h>

#define FITS_A_SOCKET (32 * KIB)

static Bytes answers;
static int host_end;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
bool __wrap_peer_start(Peer *peer, const char *command, Error *error) {
    int ends[2];
    require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    host_end = ends[1];
    require(write(host_end, answers.data, answers.size) == (ssize_t)answers.size);
    shutdown(host_end, SHUT_WR);
    peer->socket = ends[0];
    return true;
}

void __wrap_peer_stop(Peer *peer) {
    close(peer->socket);
    close(host_end);
}
// NOLINTEND(bugprone-reserved-identifier)

static void require_text(const char *text) { require(!text || text_is_utf8(bytes_of(text))); }

static void describe(void *handle) {
    proctor_preopen preopen;
    proctor_counter counter;
    for (size_t i = 0; command_host.preopen(handle, i, &preopen); i++)
        require_text(preopen.host), require_text(preopen.guest);
    for (size_t i = 0; command_host.outbound(handle, i); i++)
        require_text(command_host.outbound(handle, i));
    for (size_t i = 0; command_host.counter(handle, i, &counter); i++) require_text(counter.name);
}

FUZZ(input) {
    static const char *const no_rules[] = {NULL};
    answers = bytes_first(input, FITS_A_SOCKET);
    Error error;
    void *handle = command_host.create(
        &(HostCommand){"", MINUTE},
        &(proctor_host_request){"probe.wasm", no_rules, no_rules, no_rules}, &error);
    if (handle) {
        describe(handle);
        require_text(command_host.call(handle, "read", "a.txt"));
        describe(handle);
    }
    if ((!handle || !command_host.dispose(handle, &error)) && *error.message)
        require_showable(error.message);
    if (handle) command_host.release(handle);
}
