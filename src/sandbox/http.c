// Extism's HTTP imports. Redirects are followed here, so that every hop meets the policy.
#include "sandbox/http.h"

#include "base/json.h"
#include "engine/work.h"
#include "sandbox/host.h"

#include <ctype.h>

enum { MOST_REDIRECTS = 10, LONGEST_REQUEST = 1 << 20, MOST_HEADERS = 1000 };

bool http_add_header(Table *headers, Bytes name, Bytes value) {
    Buffer key = {0}, joined = {0};
    for (size_t i = 0; i < name.size; i++) buffer_byte(&key, (uint8_t)tolower(name.data[i]));
    const Bytes *earlier = table_get(headers, buffer_bytes(&key));
    if (earlier) buffer_printf(&joined, "%.*s,", BYTES_FORMAT(*earlier));
    buffer_add(&joined, value);
    bool added = !key.failed && !joined.failed &&
                 table_set(headers, buffer_bytes(&key), buffer_bytes(&joined));
    buffer_free(&key);
    buffer_free(&joined);
    return added;
}

static bool is_token(Bytes text) {
    for (size_t i = 0; i < text.size; i++)
        if (!isalnum(text.data[i]) && !(text.data[i] && strchr("!#$%&'*+-.^_`|~", text.data[i])))
            return false;
    return text.size > 0;
}

static bool is_one_line(Bytes text) {
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] < ' ' && text.data[i] != '\t') return false;
    return true;
}

// These frame the message or pick the site, which is not the guest's to do.
static bool is_reserved(Bytes name) {
    static const char *const reserved[] = {"host",       "content-length", "transfer-encoding",
                                           "connection", "upgrade",        NULL};
    return text_lookup(name, reserved) >= 0;
}

static bool read_headers(Sandbox *sandbox, json_t *headers, HttpRequest *request) {
    const char *name;
    json_t *value;
    if (json_object_size(headers) > MOST_HEADERS) return false;
    json_object_foreach(headers, name, value) {
        if (!json_is_string(value) || !is_token(bytes_of(name)) || !is_one_line(json_bytes(value)))
            return false;
        if (!is_reserved(bytes_of(name)))
            sandbox_require_memory(
                sandbox, http_add_header(&request->headers, bytes_of(name), json_bytes(value)));
    }
    return true;
}

static void refuse(Sandbox *sandbox, Bytes url, const char *origin) {
    Label rule = label_printf("fetch: %s", origin);
    sandbox_deny(sandbox, CAPABILITY_FETCH, url, *origin ? rule.text : "an http or https URL");
    if (sandbox->setup.policy->denied[CAPABILITY_FETCH])
        sandbox_stop(sandbox, ENDING_DENIED, "the policy denies all fetches, and so %s",
                     text_label(url).text);
    else if (*origin)
        sandbox_stop(sandbox, ENDING_DENIED, "no rule allows %s; \"%s\" would",
                     text_label(url).text, rule.text);
    else
        sandbox_stop(sandbox, ENDING_DENIED, "%s is not an http or https URL",
                     text_label(url).text);
}

static void read_request(Sandbox *sandbox, Pool *pool, Bytes text, HttpRequest *request) {
    sandbox_charge(sandbox, (int64_t)text.size * WORK_LOOP_TURN);
    json_t *fields = text.size <= LONGEST_REQUEST ? json_parse(text, NULL) : NULL;
    Bytes url = json_bytes(json_object_get(fields, "url")),
          method = json_bytes(json_object_get(fields, "method"));
    char *upper = (char *)pool_text(pool, method.size ? method : bytes_of("GET"));
    for (char *at = upper; *at; at++) *at = (char)toupper(*at);
    request->method = upper;
    if (!url.size || !is_token(bytes_of(upper)) ||
        !read_headers(sandbox, json_object_get(fields, "headers"), request))
        sandbox_stop(sandbox, ENDING_FAULTED, "http_request: not a valid request: %s",
                     text_label(text).text);
    else if (!url_parse(pool, url, &request->url))
        refuse(sandbox, url, "");
    json_decref(fields);
}

// Turns the request into the next one, as browsers do; false if the reply is the last.
static bool redirect(Sandbox *sandbox, Pool *pool, HttpRequest *request, const HttpReply *reply) {
    static const char *const credentials[] = {"authorization", "cookie", "proxy-authorization"};
    const Bytes *location = table_get(&reply->headers, bytes_of("location"));
    bool keeps_method = reply->status == 307 || reply->status == 308;
    if (!location || !(keeps_method || (reply->status >= 301 && reply->status <= 303)))
        return false;
    Url from = request->url;
    if (!url_resolve(pool, &from, *location, &request->url))
        return refuse(sandbox, *location, ""), false;
    bool leaves_site = strcmp(url_origin(pool, &from), url_origin(pool, &request->url)) != 0;
    for (size_t i = 0; leaves_site && i < COUNT(credentials); i++)
        table_delete(&request->headers, bytes_of(credentials[i]));
    if (keeps_method) return true;
    if (strcmp(request->method, "HEAD") != 0) request->method = "GET";
    request->body = (Bytes){0};
    return true;
}

static void send_once(Sandbox *sandbox, Pool *pool, const HttpRequest *request, HttpReply *reply) {
    Bytes url = bytes_of(url_text(pool, &request->url));
    if (!sandbox_require_memory(sandbox, !pool->failed)) return;
    if (!policy_allows_fetch(sandbox->setup.policy, &request->url)) {
        refuse(sandbox, url, url_origin(pool, &request->url));
        return;
    }
    emit(&sandbox->setup.listener, (Event){EVENT_FETCH, NO_SEAT, .name = request->method,
                                           .key = url, .value = request->body});
    table_free(&reply->headers);
    reply->body.size = 0;
    sandbox->setup.fetch(sandbox, request, reply);
    sandbox_require_memory(sandbox, !reply->body.failed);
    if (reply->body.size > sandbox->setup.reply_limit)
        sandbox_stop(sandbox, ENDING_FAULTED, "the reply from %s is over the limit of %s",
                     text_label(url).text, size_label(sandbox->setup.reply_limit).text);
}

static HOST_CALL(http_request) {
    Pool pool = {0};
    HttpRequest request = {.body = arguments[1] ? kernel_read(sandbox, arguments[1]) : (Bytes){0}};
    HttpReply reply = {0};
    read_request(sandbox, &pool, kernel_read(sandbox, arguments[0]), &request);
    for (int hops = 0; !sandbox->stopping; hops++) {
        send_once(sandbox, &pool, &request, &reply);
        if (sandbox->stopping || !redirect(sandbox, &pool, &request, &reply)) break;
        if (hops + 1 == MOST_REDIRECTS)
            sandbox_stop(sandbox, ENDING_FAULTED, "stopped after %d redirects", MOST_REDIRECTS);
    }
    kernel_free(sandbox, arguments[0]);
    kernel_free(sandbox, arguments[1]);
    table_free(&sandbox->reply_headers);
    sandbox->reply_headers = reply.headers;
    sandbox->reply_status = reply.status;
    uint64_t body = sandbox->stopping ? 0 : kernel_write(sandbox, buffer_bytes(&reply.body));
    if (!body && reply.body.size)
        sandbox_stop(sandbox, ENDING_FAULTED, "a reply of %s does not fit in memory",
                     size_label(reply.body.size).text);
    buffer_free(&reply.body);
    table_free(&request.headers);
    pool_free(&pool);
    return body;
}

static HOST_CALL(http_status_code) { return (uint64_t)sandbox->reply_status; }

static HOST_CALL(http_headers) {
    json_t *headers = json_object();
    EACH(header, &sandbox->reply_headers.pairs) {
        Label name = label_printf("%.*s", BYTES_FORMAT(header->key));
        if (is_token(header->key))
            headers = json_with(headers, name.text, json_text(header->value));
    }
    Buffer text = {0};
    json_add(&text, headers, JSON_COMPACT);
    sandbox_charge(sandbox, (int64_t)text.size * WORK_LOOP_TURN);
    uint64_t block = sandbox_require_memory(sandbox, !text.failed)
                         ? kernel_write(sandbox, text_trim(buffer_bytes(&text)))
                         : 0;
    buffer_free(&text);
    return block;
}

const HostEntry http_entries[] = {
    {"http_request", "II:I", 10 * (int64_t)WORK_FILE_CALL, http_request},
    {"http_status_code", ":i", WORK_HOST_CALL, http_status_code},
    {"http_headers", ":I", WORK_HOST_CALL, http_headers},
    {0},
};
