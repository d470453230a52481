// The real network, through libcurl.
#pragma once

#include "sandbox/http.h"

// Fits SandboxSetup.fetch. `client` keeps connections between requests; it starts as null.
void network_fetch(void **client, Sandbox *sandbox, const HttpRequest *request, HttpReply *reply);
void network_close(void **client);
