#include "scenario/recording.h"

#include "base/file.h"
#include "scenario/write_script.h"

#include <inttypes.h>
#include <stdlib.h>

bool url_fits(const char *scripted, const char *url) {
    const char *gap = strstr(scripted, REDACTED);
    if (!gap) return strcmp(scripted, url) == 0;
    if (strncmp(scripted, url, (size_t)(gap - scripted)) != 0) return false;
    for (url += gap - scripted; !url_fits(gap + strlen(REDACTED), url); url++)
        if (!*url || *url == '&') return false;
    return true;
}

static void find_secrets(Recording *recording, const HttpRequest *request, const HttpReply *reply) {
    Secrets *secrets = &recording->secrets;
    const Url *url = &request->url;
    secrets_find_in_text(secrets, bytes_of(pool_printf(&recording->pool, "%s://%s%s%s", url->scheme,
                                                       url->credentials, url->host, url->target)));
    secrets_find_in_headers(secrets, &request->headers);
    secrets_find_in_text(secrets, request->body);
    secrets_find_in_headers(secrets, &reply->headers);
    secrets_find_in_text(secrets, buffer_bytes(&reply->body));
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
    find_secrets(recording, request, reply);
    EACH(header, &reply->headers.pairs) {
        Pair kept = {pool_bytes(pool, header->key), pool_bytes(pool, header->value)};
        pool->failed |= !vector_push(&exchange.headers, kept);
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
    secrets_find_in_text(&recording->secrets, input);
    secrets_find_in_text(&recording->secrets, outcome->output);
    secrets_find_in_text(&recording->secrets, outcome->error);
}

static Bytes redacted(Recording *recording, Bytes text) {
    Buffer out = {0};
    secrets_redact(&recording->secrets, text, &out);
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
        if (name_sounds_secret(setting->key)) secrets_add(&recording->secrets, setting->value);
        secrets_find_in_text(&recording->secrets, setting->value);
    }
    buffer_put(out, config->pairs.count ? "config:\n" : "");
    EACH(setting, &config->pairs) {
        buffer_put(out, "  ");
        write_value(out, setting->key);
        write_entry(recording, out, ": ",
                    name_sounds_secret(setting->key) ? bytes_of(REDACTED) : setting->value);
    }
}

static Bytes origin_of(const Exchange *exchange) {
    const char *target = strchrnul(exchange->url + strlen("https://"), '/');
    return bytes_at(exchange->url, (size_t)(target - exchange->url));
}

// A manifest's globs cannot be written as rules, so the sites that were reached stand in for them.
static void write_fetch_rules(Recording *recording, Buffer *out, const Policy *policy) {
    Table rules = {0};
    bool has_glob = false;
    EACH(rule, &policy->fetches) {
        has_glob |= rule->glob;
        out->failed |= !rule->glob && !table_set(&rules, bytes_of(rule->text), (Bytes){0});
    }
    EACH(exchange, &recording->exchanges) {
        out->failed |= has_glob && !table_set(&rules, origin_of(exchange), (Bytes){0});
    }
    buffer_put(out, "  fetch: [");
    EACH(rule, &rules.pairs) {
        buffer_put(out, rule > rules.pairs.items ? ", " : "");
        write_value(out, rule->key);
    }
    buffer_put(out, "]\n");
    table_free(&rules);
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
    write_fetch_rules(recording, out, policy);
    const char *gap = "  deny: [";
    for (Capability capability = 0; capability < CAPABILITIES; capability++)
        if (policy->denied[capability])
            buffer_printf(out, "%s%s", gap, capability_names[capability]), gap = ", ";
    buffer_put(out, *gap == ',' ? "]\n" : "");
}

static void write_exchange(Recording *recording, Buffer *out, const Exchange *exchange) {
    Bytes origin = origin_of(exchange);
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
    EACH(header, &exchange->headers) {
        buffer_put(out, "      ");
        write_value(out, header->key);
        write_entry(recording, out, ": ", header->value);
    }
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
    if (plugin->main_path && plugin->libraries.count)
        return fail(error, "to record a plugin that has libraries, name its main module in %s",
                    plugin->path);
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
    table_free(&recording->secrets.values);
    pool_free(&recording->pool);
}
