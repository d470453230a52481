#include "sandbox/manifest.h"

#include "base/file.h"
#include "base/json.h"

enum { MOST_MODULES = 16, MOST_PAGES = 65536 };

// A misspelt limit or hash must not pass for none.
static bool check_keys(json_t *object, const char *what, const char *const *known, Error *error) {
    const char *key;
    json_t *value;
    if (object && !json_is_null(object) && !json_is_object(object))
        return fail(error, "%s must be an object", what);
    json_object_foreach(object, key, value) {
        const char *const *name = known;
        while (*name && strcmp(key, *name) != 0) name++;
        if (!*name)
            return fail(error, "unknown key %s in %s", text_label(bytes_of(key)).text, what);
    }
    return true;
}

static bool check_module(json_t *entry, Error *error) {
    static const char *const keys[] = {"path", "data", "name", "hash", NULL};
    if (json_object_get(entry, "url"))
        return fail(error, "Proctor does not download a module; give its \"path\" for its \"url\"");
    for (const char *const *key = keys; *key; key++) {
        json_t *value = json_object_get(entry, *key);
        if (value && !json_is_null(value) && !json_is_string(value))
            return fail(error, "a module's \"%s\" must be a string", *key);
    }
    return check_keys(entry, "a module", keys, error);
}

static Module *load_module(Plugin *plugin, json_t *entry, Error *error) {
    if (!check_module(entry, error)) return NULL;
    const char *path = json_string_value(json_object_get(entry, "path"));
    const char *hash = json_string_value(json_object_get(entry, "hash"));
    Bytes data = json_bytes(json_object_get(entry, "data"));
    Buffer wasm = {0};
    bool read =
        data.size
            ? text_decode_base64(data, &wasm) || fail(error, "a module's \"data\" is not base64")
        : path ? file_read(path_join(&plugin->pool, path_folder(&plugin->pool, plugin->path), path),
                           MODULE_SIZE_LIMIT, &wasm, error)
               : fail(error, "each module needs a \"path\" or \"data\"");
    Module *module = read ? module_new(&wasm, error) : NULL;
    buffer_free(&wasm);
    if (!module || !hash || !*hash ||
        text_equal_folded(bytes_of(hash), digest_label(module_digest(module)).text))
        return module;
    error_write(error, "a module's SHA-256 is %s, not its \"hash\"",
                digest_label(module_digest(module)).text);
    module_free(module);
    return NULL;
}

// The main module is the first that is unnamed or named "main", or else the last.
static bool read_modules(Plugin *plugin, json_t *entries, Error *error) {
    size_t count = json_array_size(entries);
    bool has_main = plugin->module, main_seen = false;
    if ((count < 1 && !has_main) || count > MOST_MODULES)
        return fail(error, "\"wasm\" must list 1 to %d modules", MOST_MODULES);
    if (!vector_reserve(&plugin->libraries, count)) return fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        json_t *entry = json_array_get(entries, i);
        Bytes name = json_bytes(json_object_get(entry, "name"));
        bool is_main =
            !main_seen && (!name.size || bytes_are(name, "main") || (i + 1 == count && !has_main));
        main_seen |= is_main;
        if (is_main && has_main) continue;
        Module *module = load_module(plugin, entry, error);
        if (!module) return false;
        if (is_main)
            plugin->module = module;
        else
            plugin->libraries.items[plugin->libraries.count++] =
                (Library){pool_text(&plugin->pool, name), module};
    }
    return true;
}

static bool read_number(json_t *object, const char *key, int64_t unit, int64_t most, int64_t *value,
                        Error *error) {
    json_t *number = json_object_get(object, key);
    if (!number || json_is_null(number)) return true;
    if (!json_is_integer(number) || json_integer_value(number) < 0 ||
        json_integer_value(number) > most / unit)
        return fail(error, "\"%s\" must be a whole number from 0 to %lld", key,
                    (long long)(most / unit));
    // Extism reads a zero cap or timeout as none given.
    if (json_integer_value(number) || unit == 1) *value = json_integer_value(number) * unit;
    return true;
}

static bool read_limits(Plugin *plugin, json_t *manifest, Error *error) {
    static const char *const keys[] = {"max_pages", "max_http_response_bytes", "max_var_bytes",
                                       NULL};
    json_t *memory = json_object_get(manifest, "memory");
    int64_t most = (int64_t)MOST_PAGES * WASM_PAGE;
    return check_keys(memory, "\"memory\"", keys, error) &&
           read_number(memory, "max_pages", WASM_PAGE, most, &plugin->limits.memory, error) &&
           read_number(memory, "max_http_response_bytes", 1, most, &plugin->reply_limit, error) &&
           read_number(memory, "max_var_bytes", 1, most, &plugin->variable_limit, error) &&
           read_number(manifest, "timeout_ms", MILLISECOND, LONGEST_LIMIT, &plugin->limits.deadline,
                       error);
}

static bool add_config(Plugin *plugin, const char *key, Bytes value, Error *error) {
    return table_set(&plugin->config, bytes_of(key), value) || fail_memory(error);
}

// A manifest's paths are writable unless they say otherwise.
static bool add_path(Plugin *plugin, const char *host, Bytes guest, Error *error) {
    const char *rule = pool_printf(&plugin->pool, "%s%s:%.*s", strncmp(host, "ro:", 3) ? "rw:" : "",
                                   host, BYTES_FORMAT(guest));
    return policy_add_file_rule(&plugin->policy, rule, path_folder(&plugin->pool, plugin->path),
                                error);
}

static bool read_map(Plugin *plugin, json_t *manifest, const char *key,
                     bool (*add)(Plugin *, const char *, Bytes, Error *), Error *error) {
    json_t *map = json_object_get(manifest, key), *value;
    const char *name;
    if (map && !json_is_null(map) && !json_is_object(map))
        return fail(error, "\"%s\" must be an object", key);
    json_object_foreach(map, name, value) {
        if (!json_is_string(value))
            return fail(error, "\"%s\" in \"%s\" must be a string", name, key);
        if (!add(plugin, name, json_bytes(value), error)) return false;
    }
    return true;
}

static bool read_hosts(Plugin *plugin, json_t *hosts, Error *error) {
    if (hosts && !json_is_null(hosts) && !json_is_array(hosts))
        return fail(error, "\"allowed_hosts\" must be a list");
    for (size_t i = 0; i < json_array_size(hosts); i++) {
        const char *host = json_string_value(json_array_get(hosts, i));
        if (!host) return fail(error, "\"allowed_hosts\" must list strings");
        if (!policy_add_host_glob(&plugin->policy, host, error)) return false;
    }
    return true;
}

bool manifest_read(Plugin *plugin, Bytes text, Error *error) {
    static const char *const keys[] = {"wasm",          "memory",     "config",  "allowed_hosts",
                                       "allowed_paths", "timeout_ms", "$schema", NULL};
    json_error_t problem;
    text = text_without_mark(text);
    json_t *manifest = json_loadb(text.size ? (const char *)text.data : "", text.size,
                                  JSON_REJECT_DUPLICATES, &problem);
    if (!manifest)
        return fail(error, "%s:%d: not a JSON manifest in UTF-8: %s", plugin->path, problem.line,
                    problem.text);
    bool read = check_keys(manifest, "the manifest", keys, error) &&
                read_modules(plugin, json_object_get(manifest, "wasm"), error) &&
                read_limits(plugin, manifest, error) &&
                read_map(plugin, manifest, "config", add_config, error) &&
                read_map(plugin, manifest, "allowed_paths", add_path, error) &&
                read_hosts(plugin, json_object_get(manifest, "allowed_hosts"), error);
    json_decref(manifest);
    return read || fail_in(error, plugin->path);
}
