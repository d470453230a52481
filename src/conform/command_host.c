// Each sandbox gets a process of its own, so one that hangs or dies costs one scenario.
#include "conform/hosts.h"

#include "base/duration.h"
#include "base/json.h"
#include "base/process.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>

#define LONGEST_ANSWER MIB

typedef struct {
    const HostCommand *command;
    int64_t expiry;
    Peer peer;
    Buffer unread;
    json_t *answer, *description; // the second is null after any call
    Error lost;                   // why it can no longer be spoken to, or ""
} Handle;

static bool read_line(Handle *handle, Bytes *line) {
    Buffer *unread = &handle->unread;
    int64_t end = MIN(saturating_add(real_time(), handle->command->timeout), handle->expiry);
    for (int64_t left; (left = end - real_time()) > 0;) {
        Bytes rest = buffer_bytes(unread);
        *line = bytes_split(&rest, '\n');
        if (line->size < unread->size) return true;
        if (unread->size > LONGEST_ANSWER)
            return fail(&handle->lost, "the host sent a line of over %s",
                        size_label(LONGEST_ANSWER).text);
        if (poll(&(struct pollfd){handle->peer.socket, POLLIN, 0}, 1,
                 (int)MIN(left / MILLISECOND + 1, 1000)) <= 0)
            continue;
        if (!buffer_reserve(unread, 4 * KIB)) return fail_memory(&handle->lost);
        ssize_t got = recv(handle->peer.socket, unread->data + unread->size, 4 * KIB, 0);
        if (got <= 0) return fail(&handle->lost, "the host ended without answering");
        unread->size += (size_t)got;
    }
    if (end == handle->expiry)
        return fail(&handle->lost, "the host did not finish the scenario within %s",
                    duration_label(handle->command->lifetime).text);
    return fail(&handle->lost, "the host did not answer within %s",
                duration_label(handle->command->timeout).text);
}

static bool exchange(Handle *handle, Bytes request) {
    Bytes line;
    if (send(handle->peer.socket, request.data, request.size, MSG_NOSIGNAL) !=
        (ssize_t)request.size)
        return fail(&handle->lost, "the host ended without answering");
    if (!read_line(handle, &line)) return false;
    handle->answer = json_parse(text_without_mark(line), NULL);
    if (!json_is_boolean(json_object_get(handle->answer, "ok")))
        return fail(&handle->lost, "the host's answer is not a JSON object with \"ok\": %s",
                    text_label(line).text);
    handle->unread.size -= line.size + 1;
    memmove(handle->unread.data, handle->unread.data + line.size + 1, handle->unread.size);
    return true;
}

// Takes the request. Says whether the answer is "ok".
static bool ask(Handle *handle, json_t *request, Error *error) {
    Buffer text = {0};
    json_add(&text, request, JSON_COMPACT);
    json_decref(handle->answer);
    handle->answer = NULL;
    bool answered = !*handle->lost.message && (text.failed ? fail_memory(&handle->lost)
                                                           : exchange(handle, buffer_bytes(&text)));
    buffer_free(&text);
    if (!answered) return fail(error, "%s", handle->lost.message);
    return json_is_true(json_object_get(handle->answer, "ok")) ||
           fail(error, "%.*s", BYTES_FORMAT(json_bytes(json_object_get(handle->answer, "error"))));
}

static void release(void *context) {
    Handle *handle = context;
    peer_stop(&handle->peer);
    buffer_free(&handle->unread);
    json_decref(handle->answer);
    json_decref(handle->description);
    free(handle);
}

static json_t *list_of(const char *const *texts) {
    json_t *list = json_array();
    for (; *texts; texts++) list = json_then(list, json_text(bytes_of(*texts)));
    return list;
}

static void *create(void *context, const proctor_host_request *request, Error *error) {
    const HostCommand *command = context;
    Handle *handle = calloc(1, sizeof *handle);
    if (!handle) return fail_memory(error), NULL;
    handle->command = command;
    handle->expiry = saturating_add(real_time(), command->lifetime);
    if (peer_start(&handle->peer, command->command, error) &&
        ask(handle,
            json_pack("{ss ss so so so}", "op", "create", "wasm", request->wasm, "fs",
                      list_of(request->fs), "fetch", list_of(request->fetch), "deny",
                      list_of(request->deny)),
            error))
        return handle;
    release(handle);
    return NULL;
}

static json_t *described(Handle *handle, const char *key) {
    if (!handle->description && ask(handle, json_pack("{ss}", "op", "describe"), NULL))
        handle->description = json_incref(handle->answer);
    return json_object_get(handle->description, key);
}

static bool preopen(void *handle, size_t index, proctor_preopen *found) {
    json_t *entry = json_array_get(described(handle, "preopens"), index);
    *found = (proctor_preopen){json_string_value(json_object_get(entry, "host")),
                               json_string_value(json_object_get(entry, "guest")),
                               json_is_true(json_object_get(entry, "writable"))};
    return entry;
}

static const char *outbound(void *handle, size_t index) {
    return json_string_value(json_array_get(described(handle, "outbound"), index));
}

static bool counter(void *handle, size_t index, proctor_counter *found) {
    json_t *counters = described(handle, "counters");
    void *entry = json_object_iter(counters);
    while (entry && index--) entry = json_object_iter_next(counters, entry);
    if (entry)
        *found = (proctor_counter){
            json_object_iter_key(entry),
            (uint64_t)MIN(MAX(json_number_value(json_object_iter_value(entry)), 0), 0x1p53)};
    return entry;
}

static const char *call(void *context, const char *export, const char *input) {
    Handle *handle = context;
    json_decref(handle->description);
    handle->description = NULL;
    bool called =
        ask(handle, json_pack("{ss ss ss}", "op", "call", "export", export, "input", input), NULL);
    return called ? json_string_value(json_object_get(handle->answer, "output")) : NULL;
}

static bool dispose(void *handle, Error *error) {
    return ask(handle, json_pack("{ss}", "op", "dispose"), error);
}

const proctor_host command_host = {create, preopen, outbound, counter,
                                   call,   dispose, release,  NULL};
