#include "sandbox/url.h"

#include "base/text.h"

#include <ctype.h>

int url_default_port(const char *scheme) { return strcmp(scheme, "https") == 0 ? 443 : 80; }

size_t span_until(Bytes text, const char *stops) {
    size_t size = 0;
    while (size < text.size && !(text.data[size] && strchr(stops, text.data[size]))) size++;
    return size;
}

static bool made_of(Bytes text, int (*kind)(int), const char *others) {
    for (size_t i = 0; i < text.size; i++)
        if (!kind(text.data[i]) && !(text.data[i] && strchr(others, text.data[i]))) return false;
    return true;
}

const char *url_split_host(Pool *pool, Bytes authority, Bytes *port) {
    bool bracketed = bytes_start_with(authority, "[");
    Bytes host = bytes_first(authority, bracketed ? span_until(authority, "]") + 1
                                                  : span_until(authority, ":"));
    Bytes rest = bytes_after(authority, host.size);
    *port = bytes_after(rest, 1);
    if (!host.size || (rest.size && rest.data[0] != ':')) return NULL;
    if (bracketed ? host.data[host.size - 1] != ']' ||
                        !made_of(bytes_at(host.data + 1, host.size - 2), isxdigit, ":.")
                  : !made_of(host, isalnum, "-._") || host.data[0] == '.')
        return NULL;
    char *lowered = (char *)pool_text(pool, host);
    for (char *at = lowered; *at; at++) *at = (char)tolower(*at);
    return lowered;
}

bool url_parse_port(Bytes text, int *port) {
    int64_t number;
    if (!made_of(text, isdigit, "") || !text_to_integer(text, &number)) return false;
    *port = (int)MIN(number, UINT16_MAX);
    return number > 0 && number <= UINT16_MAX;
}

// Drops the fragment and escapes what may not be sent raw.
static const char *clean_target(Pool *pool, Bytes target) {
    Buffer out = {0};
    target = bytes_split(&target, '#');
    if (!bytes_start_with(target, "/")) buffer_byte(&out, '/');
    for (size_t i = 0; i < target.size; i++) {
        uint8_t byte = target.data[i];
        buffer_printf(&out, byte > ' ' && byte < 0x7F && byte != '\\' ? "%c" : "%%%02X", byte);
    }
    return pool_take(pool, &out);
}

bool url_parse(Pool *pool, Bytes text, Url *url) {
    static const char *const schemes[] = {"http", "https", NULL};
    int scheme = text_lookup(bytes_split(&text, ':'), schemes);
    if (scheme < 0 || !bytes_start_with(text, "//")) return false;
    text = bytes_after(text, 2);
    Bytes authority = bytes_first(text, span_until(text, "/?#")), port;
    size_t at = span_until(authority, "@");
    Bytes credentials = bytes_first(authority, at < authority.size ? at + 1 : 0);
    *url = (Url){
        schemes[scheme], url_split_host(pool, bytes_after(authority, credentials.size), &port),
        pool_text(pool, credentials), clean_target(pool, bytes_after(text, authority.size)),
        url_default_port(schemes[scheme])};
    return url->host && made_of(credentials, isalnum, "-._~!$&'()*+,;=:%@") &&
           (!port.size || url_parse_port(port, &url->port));
}

bool url_is_loopback(const Url *url) {
    Bytes host = bytes_of(url->host);
    return bytes_are(host, "localhost") || bytes_are(host, "[::1]") ||
           (bytes_start_with(host, "127.") && made_of(host, isdigit, "."));
}

const char *url_origin(Pool *pool, const Url *url) {
    if (url->port == url_default_port(url->scheme))
        return pool_printf(pool, "%s://%s", url->scheme, url->host);
    return pool_printf(pool, "%s://%s:%d", url->scheme, url->host, url->port);
}

const char *url_text(Pool *pool, const Url *url) {
    return pool_printf(pool, "%s%s", url_origin(pool, url), url->target);
}

bool url_resolve(Pool *pool, const Url *base, Bytes reference, Url *url) {
    size_t first = span_until(reference, ":/?#");
    if (first < reference.size && reference.data[first] == ':')
        return url_parse(pool, reference, url);
    if (bytes_start_with(reference, "//"))
        return url_parse(
            pool, bytes_of(pool_printf(pool, "%s:%.*s", base->scheme, BYTES_FORMAT(reference))),
            url);
    Bytes kept = bytes_at(base->target, strcspn(base->target, "?"));
    if (!bytes_start_with(reference, "?"))
        while (kept.size && (kept.data[kept.size - 1] != '/' || bytes_start_with(reference, "/")))
            kept.size--;
    *url = *base;
    url->target = clean_target(
        pool, bytes_of(pool_printf(pool, "%.*s%.*s", BYTES_FORMAT(kept), BYTES_FORMAT(reference))));
    return true;
}
