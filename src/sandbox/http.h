// A plugin's HTTP exchange, as a network sees it: one request and its reply, with no redirects.
#pragma once

#include "base/table.h"
#include "sandbox/sandbox.h"

#define HTTP_BODY_LIMIT (50 * MIB)

struct HttpRequest {
    const char *method;
    Url url;
    Table headers; // names in lower case
    Bytes body;
};

struct HttpReply {
    int status;
    Table headers; // names in lower case
    Buffer body;
};

// Adds a header under its lower-case name, joining repeats with a comma.
bool http_add_header(Table *headers, Bytes name, Bytes value);
