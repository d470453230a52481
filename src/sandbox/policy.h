// What a plugin may touch. Zero allows no file and no host.
#pragma once

#include "base/error.h"
#include "base/vector.h"
#include "sandbox/url.h"

typedef enum {
    CAPABILITY_FS,
    CAPABILITY_FETCH,
    CAPABILITY_VARS,
    CAPABILITY_CONFIG,
    CAPABILITIES
} Capability;

extern const char *const capability_names[CAPABILITIES + 1];

typedef struct {
    const char *host, *guest;
    bool writable;
} FileRule;

enum { PORT_DEFAULT = 0, PORT_ANY = -1 };

typedef struct {
    const char *text;   // as it was written
    const char *scheme; // null for either
    const char *host;   // "" for any
    bool subdomains, glob;
    int port;
} FetchRule;

typedef struct {
    Pool pool;
    VECTOR(FileRule) files;
    VECTOR(FetchRule) fetches;
    bool denied[CAPABILITIES];
} Policy;

// "[rw:]HOST:GUEST", where HOST is relative to `folder`.
bool policy_add_file_rule(Policy *policy, const char *rule, const char *folder, Error *error);

// "[scheme://]host[:port]".
bool policy_add_fetch_rule(Policy *policy, const char *rule, Error *error);

// A host as Extism's manifests give it: a glob, on any port.
bool policy_add_host_glob(Policy *policy, const char *glob, Error *error);

// Adds the rules of a policy that will outlive this one.
bool policy_merge(Policy *policy, const Policy *from, Error *error);

bool policy_deny(Policy *policy, const char *capability, Error *error);
bool policy_allows_fetch(const Policy *policy, const Url *url);
void policy_free(Policy *policy);
