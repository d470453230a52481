#include "scenario/recording.h"

#include "base/file.h"
#include "scenario/write_script.h"

#include <inttypes.h>
#include <stdlib.h>

// Replacing anything shorter would mangle ordinary text.
enum { SHORTEST_SECRET = 4 };

bool url_fits(const char *scripted, const char *url) {
    const char *gap = strstr(scripted, REDACTED);
    if (!gap) return strcmp(scripted, url) == 0;
    if (strncmp(scripted, url, (size_t)(gap - scripted)) != 0) return false;
    for (url += gap - scripted; !url_fits(gap + strlen(REDACTED), url); url++)
        if (!*url || *url == '&') return false;
    return true;
}

static bool sounds_secret(Bytes name) {
    static const char *const words[] = {"auth",      "token",  "secret",     "pass",
                                        "key",       "cookie", "credential", "session",
                                        "signature", "bearer", "jwt",        "pwd"};
    Label text = label_printf("%.*s", BYTES_FORMAT(name));
    bool found = text_equal_folded(name, "sig");
    for (size_t i = 0; i < COUNT(words); i++) found |= strcasestr(text.text, words[i]) != NULL;
    return found;
}

static void add_secret(Recording *recording, Bytes secret) {
    secret = text_trim(secret);
    recording->pool.failed |=
        secret.size >= SHORTEST_SECRET && !table_set(&recording->secrets, secret, (Bytes){0});
}

// "Bearer x" and "id=x; Path=/" each hold a secret of their own.
static void add_header_secrets(Recording *recording, const Table *headers) {
    EACH(header, &headers->pairs) {
        Bytes value = header->value, first = bytes_split(&value, ';');
        if (!sounds_secret(header->key) || bytes_contain(header->key, bytes_of("authenticate")))
            continue;
        Bytes rest = first;
        bytes_split(&rest, bytes_contain(header->key, bytes_of("cookie")) ? '=' : ' ');
        add_secret(recording, rest.size ? rest : first);
    }
}

static void add_url_secrets(Recording *recording, const Url *url) {
    Bytes credentials = bytes_of(url->credentials), query = bytes_of(url->target);
    credentials = bytes_split(&credentials, '@');
    Bytes user = bytes_split(&credentials, ':');
    add_secret(recording, credentials.size ? credentials : user);
    for (bytes_split(&query, '?'); query.size;) {
        Bytes value = bytes_split(&query, '&'), name = bytes_split(&value, '=');
        if (sounds_secret(name)) add_secret(recording, value);
    }
}

void recording_add_exchange(Recording *recording, const Sandbox *sandbox,
                            const HttpRequest *request, const HttpReply *reply) {
    Pool *pool = &recording->pool;
    Exchange exchange = {pool_text(pool, bytes_of(request->method)),
                         url_text(pool, &request->url),
                         NULL,
                         reply->status,
                         sandbox->outcome.ending == ENDING_WAITED_OUT,
                         pool_bytes(pool, buffer_bytes(&reply->body)),
                         {0}};
    if (sandbox->stopping && !exchange.hang)
        exchange.error = pool_text(
            pool, bytes_after(bytes_of(sandbox->outcome.reason), strlen(exchange.url) + 2));
    add_url_secrets(recording, &request->url);
    add_header_secrets(recording, &request->headers);
    add_header_secrets(recording, &reply->headers);
    EACH(header, &reply->headers.pairs) {
        if (!sounds_secret(header->key))
            pool->failed |=
                !vector_push(&exchange.headers, (Pair){pool_bytes(pool, header->key),
                                                       pool_bytes(pool, header->value)});
    }
    if (!vector_push(&recording->exchanges, exchange))
        pool->failed = true, free(exchange.headers.items);
}

void recording_add_call(Recording *recording, const char *name, Bytes input, const Outcome *outcome,
                        const char *fault) {
    Pool *pool = &recording->pool;
    bool came_back = outcome->ending == ENDING_RETURNED || outcome->ending == ENDING_EXITED;
    RecordedCall call = {pool_text(pool, bytes_of(name)),  came_back ? NULL : fault,
                         pool_bytes(pool, input),          pool_bytes(pool, outcome->output),
                         pool_bytes(pool, outcome->error), outcome->exit};
    pool->failed |= !vector_push(&recording->calls, call);
}

// Replaces the longest secret at each place.
static Bytes redacted(Recording *recording, Bytes text) {
    Buffer out = {0};
    while (text.size && recording->secrets.pairs.count) {
        size_t longest = 0;
        EACH(secret, &recording->secrets.pairs) {
            if (bytes_equal(bytes_first(text, secret->key.size), secret->key))
                longest = MAX(longest, secret->key.size);
        }
        buffer_add(&out, longest ? bytes_of(REDACTED) : bytes_first(text, 1));
        text = bytes_after(text, MAX(longest, 1));
    }
    buffer_add(&out, text);
    size_t size = out.size;
    const char *kept = pool_take(&recording->pool, &out);
    return bytes_at(kept, recording->pool.failed ? 0 : size);
}

static void write_entry(Recording *recording, Buffer *out, const char *before, Bytes value) {
    buffer_put(out, before);
    write_value(out, redacted(recording, value));
    buffer_byte(out, '\n');
}

static void write_config(Recording *recording, Buffer *out, const Table *config) {
    EACH(setting, &config->pairs) {
        if (sounds_secret(setting->key)) add_secret(recording, setting->value);
    }
    buffer_put(out, config->pairs.count ? "config:\n" : "");
    EACH(setting, &config->pairs) {
        buffer_put(out, "  ");
        write_value(out, setting->key);
        write_entry(recording, out, ": ",
                    sounds_secret(setting->key) ? bytes_of(REDACTED) : setting->value);
    }
}

static void write_policy(Recording *recording, Buffer *out, const char *folder,
                         const Policy *policy) {
    Pool *pool = &recording->pool;
    buffer_put(out, policy->files.count ? "policy:\n  fs:\n" : "policy:\n");
    EACH(rule, &policy->files) {
        const char *text = pool_printf(pool, "%s%s:%s", rule->writable ? "rw:" : "",
                                       path_from(pool, folder, rule->host), rule->guest);
        buffer_put(out, "    - "), write_value(out, bytes_of(text)), buffer_byte(out, '\n');
    }
    buffer_put(out, "  fetch: [");
    EACH(rule, &policy->fetches)
    buffer_put(out, rule > policy->fetches.items ? ", " : ""),
        write_value(out, bytes_of(rule->text));
    buffer_put(out, "]\n");
    const char *gap = "  deny: [";
    for (Capability capability = 0; capability < CAPABILITIES; capability++)
        if (policy->denied[capability])
            buffer_printf(out, "%s%s", gap, capability_names[capability]), gap = ", ";
    buffer_put(out, *gap == ',' ? "]\n" : "");
}

static void write_exchange(Recording *recording, Buffer *out, const Exchange *exchange) {
    Bytes origin =
        bytes_at(exchange->url,
                 (size_t)(strchrnul(exchange->url + strlen("https://"), '/') - exchange->url));
    Bytes target = redacted(recording, bytes_of(exchange->url + origin.size));
    buffer_put(out, "  - url: ");
    write_value(out, bytes_of(pool_printf(&recording->pool, "%.*s%.*s", BYTES_FORMAT(origin),
                                          BYTES_FORMAT(target))));
    buffer_printf(out, "\n    method: %s\n", text_label(bytes_of(exchange->method)).text);
    if (exchange->hang) buffer_put(out, "    hang: true\n");
    if (exchange->error)
        write_entry(recording, out,
                    "    error: ", bytes_of(*exchange->error ? exchange->error : "failed"));
    if (exchange->hang || exchange->error) return;
    buffer_printf(out, "    status: %d\n%s", exchange->status,
                  exchange->headers.count ? "    headers:\n" : "");
    EACH(header, &exchange->headers)
    buffer_put(out, "      "), write_value(out, header->key),
        write_entry(recording, out, ": ", header->value);
    write_entry(recording, out, "    body: ", exchange->body);
}

static void write_call(Recording *recording, Buffer *out, const RecordedCall *call) {
    buffer_put(out, "  - call: "), write_value(out, bytes_of(call->name)), buffer_byte(out, '\n');
    if (call->input.size) write_entry(recording, out, "    input: ", call->input);
    buffer_put(out, "  - expect:\n");
    if (call->fault)
        buffer_printf(out, "      fault: %s\n", call->fault);
    else
        write_entry(recording, out, "      output: ", call->output);
    if (!call->fault && call->exit)
        buffer_printf(out, "      exit: %" PRId32 "\n", (int32_t)call->exit);
    if (call->error.size) write_entry(recording, out, "      error: ", call->error);
}

bool recording_save(Recording *recording, const char *path, const Plugin *plugin,
                    const PluginBox *box, const Policy *policy, Limits limits, Error *error) {
    if (!recording->calls.count) return fail(error, "there is no call to record");
    const char *folder = path_folder(&recording->pool, path);
    Buffer out = {0};
    buffer_put(&out, "plugin: ");
    // A scenario names one file, so a module given beside a manifest takes that one's settings
    // along.
    if (plugin->main_path)
        policy = &box->policy,
        limits = (Limits){box->deadline, UNSET, (int64_t)box->sandbox.setup.memory_limit};
    write_value(&out, bytes_of(path_from(&recording->pool, folder,
                                         plugin->main_path ? plugin->main_path : plugin->path)));
    buffer_byte(&out, '\n');
    write_clock(&out, box->sandbox.setup.now / SECOND * SECOND);
    write_limits(&out, limits);
    write_config(recording, &out, &box->config);
    write_policy(recording, &out, folder, policy);
    buffer_put(&out, recording->exchanges.count ? "http:\n" : "");
    EACH(exchange, &recording->exchanges) write_exchange(recording, &out, exchange);
    buffer_put(&out, "steps:\n");
    EACH(call, &recording->calls) write_call(recording, &out, call);
    out.failed |= recording->pool.failed;
    bool saved = out.size <= DOCUMENT_SIZE_LIMIT
                     ? file_write(path, &out, error)
                     : fail(error, "%s: the exchange is too large for a scenario, which holds %s",
                            path, size_label(DOCUMENT_SIZE_LIMIT).text);
    buffer_free(&out);
    return saved;
}

void recording_free(Recording *recording) {
    EACH(exchange, &recording->exchanges) free(exchange->headers.items);
    free(recording->exchanges.items);
    free(recording->calls.items);
    table_free(&recording->secrets);
    pool_free(&recording->pool);
}
