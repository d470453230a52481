// A SHA-256 chain over a run's events, with a short digest for each step that had any.
#pragma once

#include "scenario/runner.h"

#include <nettle/sha2.h>

typedef struct {
    int64_t step;
    int line;
    uint64_t digest; // of all events up to the end of the step
} Link;

typedef struct {
    const Runner *runner;
    struct sha256_ctx head;
    VECTOR(Link) links;
    bool failed;
} Chain;

void chain_begin(Chain *chain);
void chain_read(void *context, const Event *event);
void chain_free(Chain *chain);

// The text of a chain.pin. docs/testing.md gives the format.
void chain_write(const Chain *chain, Buffer *out);

// Compares the run with a pinned chain. Sets `moved` to null if the heads agree, and otherwise to
// the first link that differs. Fails if the text is not a chain.
bool chain_compare(const Chain *chain, const char *path, Bytes pinned, const Link **moved,
                   Error *error);
