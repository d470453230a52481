// The suite's own web server, on this machine only. "/hop" redirects to the other host, and any
// other path answers "served".
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <pthread.h>
#include <stdatomic.h>

typedef enum { SITE_LISTED, SITE_OTHER_PORT, SITE_OTHER_HOST, SITES } Site;

// Zero is stopped.
typedef struct {
    int sockets[SITES];
    Label authorities[SITES]; // "127.0.0.1:PORT"
    atomic_int visits[SITES];
    size_t opened;
    pthread_t thread;
    bool running;
} Loopback;

bool loopback_start(Loopback *server, Error *error);
void loopback_stop(Loopback *server);
