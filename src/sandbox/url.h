// HTTP URLs, read strictly. What is sent is rebuilt from the parts that the policy judged, so no
// other parser can read it differently.
#pragma once

#include "base/pool.h"

typedef struct {
    const char *scheme, *host; // lower case; an IPv6 address keeps its brackets
    const char *credentials;   // "user:password@", or ""
    const char *target;        // path and query
    int port;
} Url;

bool url_parse(Pool *pool, Bytes text, Url *url);

// Follows a Location header.
bool url_resolve(Pool *pool, const Url *base, Bytes reference, Url *url);

// Without credentials or a default port.
const char *url_text(Pool *pool, const Url *url);
const char *url_origin(Pool *pool, const Url *url);

int url_default_port(const char *scheme);
bool url_is_loopback(const Url *url);

// How many bytes come before the first of the `stops`.
size_t span_until(Bytes text, const char *stops);

// Splits "host[:port]". The host comes back null if it is not one, and the port empty if absent.
const char *url_split_host(Pool *pool, Bytes authority, Bytes *port);
bool url_parse_port(Bytes text, int *port);
