// A plugin's real calls, kept so that they can be written as a scenario that replays offline.
// Whatever looks like a credential is replaced, everywhere that it appears.
#pragma once

#include "sandbox/http.h"
#include "sandbox/plugin.h"
#include "sandbox/secrets.h"

typedef struct {
    const char *method, *url, *error;
    int status;
    bool hang;
    Bytes body;
    VECTOR(Pair) headers;
} Exchange;

typedef struct {
    const char *name, *fault;
    Bytes input, output, error;
    uint32_t exit;
} RecordedCall;

// Zero is empty.
typedef struct {
    Pool pool;
    Secrets secrets;
    VECTOR(Exchange) exchanges;
    VECTOR(RecordedCall) calls;
} Recording;

void recording_add_exchange(Recording *recording, const Sandbox *sandbox,
                            const HttpRequest *request, const HttpReply *reply);

// `fault` is the verdict that it breached, or null.
void recording_add_call(Recording *recording, const char *name, Bytes input, const Outcome *outcome,
                        const char *fault);

// `policy` and `limits` are what was given beyond the plugin's manifest.
bool recording_save(Recording *recording, const char *path, const Plugin *plugin,
                    const PluginBox *box, const Policy *policy, Limits limits, Error *error);

void recording_free(Recording *recording);

// Whether a request's URL is the one that a scripted reply names. REDACTED there matches any
// text without an "&".
bool url_fits(const char *scripted, const char *url);
