#include "conform/hosts.h"

#include "base/buffer.h"

#include <stdlib.h>

typedef struct {
    proctor_sandbox *sandbox;
    Buffer output;
} Handle;

static proctor_sandbox *sandbox_of(void *handle) { return ((Handle *)handle)->sandbox; }

static void *create(void *plugin, const proctor_host_request *request, Error *error) {
    proctor_sandbox_options options = {
        .fs = request->fs, .fetch = request->fetch, .deny = request->deny, .few_calls = true};
    Handle *handle = calloc(1, sizeof *handle);
    if (!handle) return fail_memory(error), NULL;
    handle->sandbox = proctor_sandbox_open(plugin, &options, error);
    return handle->sandbox ? handle : (free(handle), NULL);
}

static bool preopen(void *handle, size_t index, proctor_preopen *found) {
    return proctor_sandbox_preopen(sandbox_of(handle), index, found);
}
static const char *outbound(void *handle, size_t index) {
    return proctor_sandbox_outbound(sandbox_of(handle), index);
}
static bool counter(void *handle, size_t index, proctor_counter *found) {
    return proctor_sandbox_counter(sandbox_of(handle), index, found);
}
static bool dispose(void *handle, Error *error) {
    return proctor_sandbox_dispose(sandbox_of(handle)), true;
}

static const char *call(void *context, const char *export, const char *input) {
    Handle *handle = context;
    proctor_call result;
    if (!proctor_sandbox_call(handle->sandbox, export, input, strlen(input), &result, NULL) ||
        result.verdict)
        return NULL;
    handle->output.size = 0;
    buffer_add(&handle->output, bytes_at(result.output, result.output_size));
    return buffer_text(&handle->output);
}

static void release(void *context) {
    Handle *handle = context;
    proctor_sandbox_free(handle->sandbox);
    buffer_free(&handle->output);
    free(handle);
}

const proctor_host own_host = {create, preopen, outbound, counter, call, dispose, release, NULL};
