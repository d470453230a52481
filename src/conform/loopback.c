#include "conform/loopback.h"

#include <arpa/inet.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

enum { PORT_TRIES = 20 };

static void answer(const Loopback *server, int client) {
    char request[4096] = "", reply[256];
    setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 1},
               sizeof(struct timeval));
    size_t size = 0;
    for (ssize_t got; !strstr(request, "\r\n\r\n") &&
                      (got = recv(client, request + size, sizeof request - 1 - size, 0)) > 0;)
        size += (size_t)got;
    bool hops = bytes_start_with(bytes_of(request), "GET /hop ");
    int length = snprintf(reply, sizeof reply,
                          "HTTP/1.1 %s\r\nLocation: http://%s/\r\nContent-Length: 6\r\nConnection: "
                          "close\r\n\r\nserved",
                          hops ? "302 Found" : "200 OK", server->authorities[SITE_OTHER_HOST].text);
    send(client, reply, (size_t)length, MSG_NOSIGNAL);
    close(client);
}

// Ends when the sockets are shut down.
static void *serve(void *context) {
    Loopback *server = context;
    struct pollfd waiting[SITES];
    for (Site site = 0; site < SITES; site++)
        waiting[site] = (struct pollfd){server->sockets[site], POLLIN, 0};
    while (poll(waiting, SITES, -1) >= 0 && !(waiting[0].revents & POLLHUP)) {
        for (Site site = 0; site < SITES; site++) {
            int client = waiting[site].revents & POLLIN
                             ? accept4(server->sockets[site], NULL, NULL, SOCK_CLOEXEC)
                             : -1;
            if (client < 0) continue;
            server->visits[site]++;
            answer(server, client);
        }
    }
    return NULL;
}

static bool listen_on(Loopback *server, const char *host, in_port_t *port) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = *port, .sin_addr.s_addr = inet_addr(host)};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0) return false;
    server->sockets[server->opened++] = fd;
    if (bind(fd, (struct sockaddr *)&address, size) || listen(fd, 8) ||
        getsockname(fd, (struct sockaddr *)&address, &size))
        return false;
    *port = address.sin_port;
    server->authorities[server->opened - 1] = label_printf("%s:%d", host, ntohs(*port));
    return true;
}

// The other host has the listed one's port, so that only the host tells them apart.
bool loopback_start(Loopback *server, Error *error) {
    for (int tries = 0; tries < PORT_TRIES; tries++) {
        in_port_t port = 0, other = 0;
        loopback_stop(server);
        server->running = listen_on(server, "127.0.0.1", &port) &&
                          listen_on(server, "127.0.0.1", &other) &&
                          listen_on(server, "127.0.0.2", &port) &&
                          pthread_create(&server->thread, NULL, serve, server) == 0;
        if (server->running) return true;
    }
    return fail_errno(error, "cannot start a loopback server");
}

void loopback_stop(Loopback *server) {
    if (server->running)
        shutdown(server->sockets[0], SHUT_RDWR), pthread_join(server->thread, NULL);
    while (server->opened) close(server->sockets[--server->opened]);
    server->running = false;
}
