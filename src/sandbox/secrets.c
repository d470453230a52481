#include "sandbox/secrets.h"

#include "base/text.h"
#include "sandbox/url.h"

#include <ctype.h>

// Replacing anything shorter would mangle ordinary text.
enum { SHORTEST_SECRET = 4 };

bool name_sounds_secret(Bytes name) {
    static const char *const words[] = {"auth",      "token",  "secret",     "pass",
                                        "key",       "cookie", "credential", "session",
                                        "signature", "bearer", "jwt",        "pwd"};
    // Redacting these would only spoil the replay.
    static const char *const harmless[] = {
        "author",     "authors",   "keyword",          "keywords",           "max_tokens",
        "token_type", "passenger", "www-authenticate", "proxy-authenticate", NULL};
    Label text = label_printf("%.*s", BYTES_FORMAT(name));
    bool found = text_equal_folded(name, "sig");
    for (size_t i = 0; i < COUNT(words); i++) found |= strcasestr(text.text, words[i]) != NULL;
    return found && text_lookup(name, harmless) < 0;
}

void secrets_add(Secrets *secrets, Bytes value) {
    value = text_trim(value);
    if (value.size >= SHORTEST_SECRET && !table_set(&secrets->values, value, (Bytes){0}))
        secrets->failed = true;
}

// The scheme in "Bearer x" is no secret, and x may turn up without it.
static void add_field(Secrets *secrets, Bytes name, Bytes value) {
    Bytes rest = value;
    if (strcasestr(label_printf("%.*s", BYTES_FORMAT(name)).text, "authorization"))
        bytes_split(&rest, ' ');
    secrets_add(secrets, rest.size ? rest : value);
}

static void add_cookies(Secrets *secrets, Bytes header) {
    static const char *const attributes[] = {"path",    "domain",   "expires",
                                             "max-age", "samesite", NULL};
    while (header.size) {
        Bytes value = bytes_first(header, span_until(header, ";,"));
        header = bytes_after(header, value.size + 1);
        if (text_lookup(text_trim(bytes_split(&value, '=')), attributes) < 0)
            secrets_add(secrets, value);
    }
}

void secrets_find_in_headers(Secrets *secrets, const Table *headers) {
    EACH(header, &headers->pairs) {
        if (bytes_contain(header->key, bytes_of("cookie")))
            add_cookies(secrets, header->value);
        else if (name_sounds_secret(header->key))
            add_field(secrets, header->key, header->value);
        else
            secrets_find_in_text(secrets, header->value);
    }
}

// Takes the sign, and any space before it, off the front.
static bool skip(Bytes *text, char sign) {
    while (text->size && isspace(text->data[0])) *text = bytes_after(*text, 1);
    if (!text->size || text->data[0] != (uint8_t)sign) return false;
    *text = bytes_after(*text, 1);
    return true;
}

// As it is spelt, escapes and all.
static Bytes json_string_at(Bytes text) {
    size_t size = 0;
    while (size < text.size && text.data[size] != '"') size += text.data[size] == '\\' ? 2 : 1;
    return bytes_first(text, size);
}

static void add_password(Secrets *secrets, Bytes after_scheme) {
    Bytes authority = bytes_first(after_scheme, span_until(after_scheme, "/?#\" \n"));
    Bytes password = bytes_first(authority, span_until(authority, "@"));
    if (password.size == authority.size) return;
    Bytes user = bytes_split(&password, ':');
    secrets_add(secrets, password.size ? password : user);
}

// `before` is the byte before the name. In JSON, a bare "key" mostly names one half of a pair.
static void look_after_name(Secrets *secrets, uint8_t before, Bytes name, Bytes rest) {
    if (bytes_start_with(rest, "://")) {
        add_password(secrets, bytes_after(rest, 3));
    } else if (bytes_start_with(rest, "=")) {
        rest = bytes_after(rest, 1);
        if (strchr("?&#\n", before) && name_sounds_secret(name))
            secrets_add(secrets, bytes_first(rest, span_until(rest, "&#\"'<>\\ \r\n")));
    } else if (before == '"' && skip(&rest, '"') && skip(&rest, ':') && skip(&rest, '"')) {
        if (name_sounds_secret(name) && !text_equal_folded(name, "key"))
            add_field(secrets, name, json_string_at(rest));
    }
}

static bool is_in_name(uint8_t byte) {
    return isalnum(byte) || byte == '_' || byte == '-' || byte == '.';
}

void secrets_find_in_text(Secrets *secrets, Bytes text) {
    for (size_t start = 0, end = 0; start < text.size; start = ++end) {
        while (end < text.size && is_in_name(text.data[end])) end++;
        if (end > start)
            look_after_name(secrets, start ? text.data[start - 1] : '\n',
                            bytes_at(text.data + start, end - start), bytes_after(text, end));
    }
}

// Secrets are sorted, so those that start as the text does lie together, and of those that match
// the last is the longest.
static size_t longest_secret_at(const Secrets *secrets, Bytes text) {
    const Pair *sorted = secrets->values.pairs.items;
    Bytes start = bytes_first(text, SHORTEST_SECRET);
    size_t count = secrets->values.pairs.count, longest = 0;
    for (size_t low = table_place(&secrets->values, start);
         low < count && bytes_equal(bytes_first(sorted[low].key, SHORTEST_SECRET), start); low++)
        if (bytes_equal(bytes_first(text, sorted[low].key.size), sorted[low].key))
            longest = sorted[low].key.size;
    return longest;
}

void secrets_redact(const Secrets *secrets, Bytes text, Buffer *out) {
    while (text.size) {
        size_t secret = longest_secret_at(secrets, text);
        buffer_add(out, secret ? bytes_of(REDACTED) : bytes_first(text, 1));
        text = bytes_after(text, MAX(secret, 1));
    }
    out->failed |= secrets->failed;
}
