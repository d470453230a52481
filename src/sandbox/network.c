#include "sandbox/network.h"

#include "sandbox/host.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <dlfcn.h>
#include <pthread.h>

enum { MOST_REPLY_HEADERS = 1000 };

#define CURL_FUNCTIONS(each)                                                                       \
    each(global_init) each(easy_init) each(easy_reset) each(easy_setopt) each(easy_perform)        \
        each(easy_getinfo) each(easy_strerror) each(easy_cleanup) each(slist_append)               \
            each(slist_free_all)
#define DECLARE(name) __typeof__(curl_##name) *name##_;
#define RESOLVE(name) *(void **)&curl.name##_ = dlsym(library, "curl_" #name);

static struct {
    CURL_FUNCTIONS(DECLARE)
    bool loaded;
} curl;

// libcurl brings some thirty libraries, which would treble the start-up of every other command.
static void load_curl(void) {
    void *library = dlopen("libcurl.so.4", RTLD_NOW);
    if (!library) return;
    CURL_FUNCTIONS(RESOLVE)
    curl.loaded = curl.global_init_(CURL_GLOBAL_DEFAULT) == CURLE_OK;
}

typedef struct {
    HttpReply *reply;
    size_t limit;
} Download;

static size_t take_body(char *data, size_t size, size_t count, void *context) {
    Download *download = context;
    buffer_add(&download->reply->body, bytes_at(data, count));
    return download->reply->body.failed || download->reply->body.size > download->limit ? 0 : count;
}

static size_t take_header(char *data, size_t size, size_t count, void *context) {
    Table *headers = &((Download *)context)->reply->headers;
    Bytes value = bytes_at(data, count), name = bytes_split(&value, ':');
    // An interim reply's headers are not the real one's.
    if (bytes_start_with(name, "HTTP/")) return table_free(headers), count;
    bool kept =
        name.size == count || (headers->pairs.count < MOST_REPLY_HEADERS && headers->bytes < MIB &&
                               http_add_header(headers, name, text_trim(value)));
    return kept ? count : 0;
}

static bool add_line(struct curl_slist **list, const char *line) {
    struct curl_slist *longer = curl.slist_append_(*list, line);
    if (longer) *list = longer;
    return longer;
}

// An empty line takes away a header that curl would add by itself.
static bool list_headers(Pool *pool, const HttpRequest *request, struct curl_slist **list) {
    bool listed =
        add_line(list, "Expect:") &&
        (table_get(&request->headers, bytes_of("content-type")) || add_line(list, "Content-Type:"));
    EACH(header, &request->headers.pairs)
    listed = listed && add_line(list, pool_printf(pool, "%.*s%s%.*s", BYTES_FORMAT(header->key),
                                                  header->value.size ? ": " : ";",
                                                  BYTES_FORMAT(header->value)));
    return listed;
}

static void configure(CURL *client, Pool *pool, const HttpRequest *request, Download *download,
                      int64_t time_left) {
    const Url *url = &request->url;
    curl.easy_reset_(client);
    curl.easy_setopt_(client, CURLOPT_URL,
                      pool_printf(pool, "%s://%s%s:%d%s", url->scheme, url->credentials, url->host,
                                  url->port, url->target));
    curl.easy_setopt_(client, CURLOPT_PROTOCOLS_STR, "http,https");
    // A proxy would take this for its own machine.
    if (url_is_loopback(url)) curl.easy_setopt_(client, CURLOPT_PROXY, "");
    curl.easy_setopt_(client, CURLOPT_NOSIGNAL, 1L);
    curl.easy_setopt_(client, CURLOPT_USERAGENT, "proctor/" PROCTOR_VERSION);
    curl.easy_setopt_(client, CURLOPT_TIMEOUT_MS, (long)(time_left / MILLISECOND + 1));
    curl.easy_setopt_(client, CURLOPT_WRITEFUNCTION, take_body);
    curl.easy_setopt_(client, CURLOPT_WRITEDATA, download);
    curl.easy_setopt_(client, CURLOPT_HEADERFUNCTION, take_header);
    curl.easy_setopt_(client, CURLOPT_HEADERDATA, download);
    if (request->body.size || strcmp(request->method, "POST") == 0 ||
        strcmp(request->method, "PUT") == 0) {
        curl.easy_setopt_(client, CURLOPT_POSTFIELDS,
                          request->body.size ? (const char *)request->body.data : "");
        curl.easy_setopt_(client, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.size);
    }
    if (strcmp(request->method, "HEAD") == 0) curl.easy_setopt_(client, CURLOPT_NOBODY, 1L);
    curl.easy_setopt_(client, CURLOPT_CUSTOMREQUEST, request->method);
}

void network_fetch(void **client, Sandbox *sandbox, const HttpRequest *request, HttpReply *reply) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_curl);
    if (!curl.loaded) {
        sandbox_stop(sandbox, ENDING_FAULTED,
                     "real HTTP needs libcurl.so.4, which cannot be loaded");
        return;
    }
    Pool pool = {0};
    Download download = {reply, sandbox->setup.reply_limit};
    struct curl_slist *headers = NULL;
    const char *url = url_text(&pool, &request->url);
    if (!*client) *client = curl.easy_init_();
    if (*client) configure(*client, &pool, request, &download, sandbox_time_left(sandbox));
    if (sandbox_require_memory(sandbox,
                               *client && list_headers(&pool, request, &headers) && !pool.failed)) {
        int64_t began = real_time();
        long status = 0;
        curl.easy_setopt_(*client, CURLOPT_HTTPHEADER, headers);
        CURLcode result = curl.easy_perform_(*client);
        curl.easy_getinfo_(*client, CURLINFO_RESPONSE_CODE, &status);
        reply->status = (int)status;
        sandbox_wait(sandbox, result == CURLE_OPERATION_TIMEDOUT ? INT64_MAX : real_time() - began,
                     ENDING_WAITED_OUT, url);
        if (result != CURLE_OK && reply->body.size <= download.limit)
            sandbox_stop(sandbox, ENDING_FAULTED, "%s: %s", url, curl.easy_strerror_(result));
    }
    curl.slist_free_all_(headers);
    pool_free(&pool);
}

void network_close(void **client) {
    if (*client) curl.easy_cleanup_(*client);
    *client = NULL;
}
