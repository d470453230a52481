// Finds what looks like a credential, by the name that it travels under, and replaces it.
#pragma once

#include "base/buffer.h"
#include "base/table.h"

#define REDACTED "REDACTED"

// Zero is empty.
typedef struct {
    Table values;
    bool failed; // memory ran out, so a secret may have been missed
} Secrets;

bool name_sounds_secret(Bytes name);

void secrets_add(Secrets *secrets, Bytes value);
void secrets_find_in_headers(Secrets *secrets, const Table *headers);

// Looks in JSON strings, in queries and forms, and before the host of a URL.
void secrets_find_in_text(Secrets *secrets, Bytes text);

// Copies the text, with REDACTED for each secret found so far.
void secrets_redact(const Secrets *secrets, Bytes text, Buffer *out);
