#include "sandbox/plugin.h"

#include "base/file.h"
#include "sandbox/http.h"
#include "sandbox/manifest.h"

#include <stdlib.h>

enum { EXPORTS_SHOWN = 24 };

static bool load_main(Plugin *plugin, const char *path, Error *error) {
    Buffer wasm = {0};
    bool read = file_read(path, MODULE_SIZE_LIMIT, &wasm, error);
    if (read && !(plugin->module = module_new(&wasm, error))) read = fail_in(error, path);
    buffer_free(&wasm);
    plugin->main_path = pool_text(&plugin->pool, bytes_of(path));
    return read;
}

static bool is_manifest(const char *path, Bytes contents) {
    Bytes text = contents.data ? text_trim(text_without_mark(contents)) : contents;
    return path_ends_with(path, ".json") || (text.data && bytes_start_with(text, "{"));
}

// With `module`, `path` is a manifest whatever it is called; an empty one changes nothing more.
static Plugin *plugin_new(const char *path, Buffer *contents, const char *module, Error *error) {
    Plugin *plugin = contents->failed ? NULL : malloc(sizeof *plugin);
    if (!plugin) return buffer_free(contents), fail_memory(error), NULL;
    *plugin = (Plugin){.limits = NO_LIMITS, .variable_limit = MIB, .reply_limit = HTTP_BODY_LIMIT};
    plugin->path = pool_text(&plugin->pool, bytes_of(path));
    bool loaded;
    if (module || is_manifest(path, buffer_bytes(contents))) {
        loaded = (!module || !*module || load_main(plugin, module, error)) &&
                 manifest_read(plugin, buffer_bytes(contents), error);
    } else {
        plugin->module = module_new(contents, error);
        loaded = plugin->module || fail_in(error, path);
    }
    buffer_free(contents);
    if (loaded && (!plugin->pool.failed || fail_memory(error))) return plugin;
    proctor_plugin_free(plugin);
    return NULL;
}

static Plugin *plugin_load(const char *path, const char *module, Error *error) {
    Buffer contents = {0};
    if (file_read(path, MODULE_SIZE_LIMIT, &contents, error))
        return plugin_new(path, &contents, module, error);
    buffer_free(&contents);
    return NULL;
}

Plugin *proctor_plugin_load(const char *path, Error *error) {
    return plugin_load(path, NULL, error);
}

Plugin *proctor_plugin_load_manifest(const char *path, const char *module, Error *error) {
    return plugin_load(path, module && !paths_are_one_file(module, path) ? module : "", error);
}

Plugin *proctor_plugin_from_bytes(const char *name, const void *bytes, size_t size, Error *error) {
    Buffer contents = {0};
    buffer_add(&contents, bytes_at(bytes, size));
    return plugin_new(name, &contents, NULL, error);
}

void proctor_plugin_free(Plugin *plugin) {
    if (!plugin) return;
    module_free(plugin->module);
    EACH(library, &plugin->libraries) module_free(library->module);
    free(plugin->libraries.items);
    policy_free(&plugin->policy);
    table_free(&plugin->config);
    pool_free(&plugin->pool);
    free(plugin);
}

bool plugin_open(PluginBox *box, const Plugin *plugin, SandboxSetup setup, Limits limits,
                 Error *error) {
    if (!policy_merge(&box->policy, &plugin->policy, error) ||
        !policy_merge(&box->policy, setup.policy, error))
        return false;
    if (!table_merge(&box->config, &plugin->config) || !table_merge(&box->config, setup.config))
        return fail_memory(error);
    box->deadline =
        or_default(limits.deadline, or_default(plugin->limits.deadline, PLUGIN_DEADLINE));
    setup.memory_limit =
        (size_t)or_default(limits.memory, or_default(plugin->limits.memory, PLUGIN_MEMORY));
    setup.module = plugin->module;
    setup.libraries = plugin->libraries.items;
    setup.library_count = plugin->libraries.count;
    setup.variable_limit = (size_t)plugin->variable_limit;
    setup.reply_limit = (size_t)plugin->reply_limit;
    setup.policy = &box->policy;
    setup.config = &box->config;
    return sandbox_open(&box->sandbox, &setup, error) || fail_in(error, plugin->path);
}

void plugin_close(PluginBox *box) {
    sandbox_close(&box->sandbox);
    policy_free(&box->policy);
    table_free(&box->config);
}

int plugin_find_export(const Plugin *plugin, Bytes name, Error *error) {
    const Outline *outline = module_outline(plugin->module);
    int found = outline_find_function(outline, name), shown = 0;
    if (found >= 0) return found;
    Buffer others = {0};
    EACH(export, &outline->exports) {
        if (export->kind == EXTERN_FUNCTION && shown < EXPORTS_SHOWN)
            buffer_printf(&others, "%s%s", shown++ ? ", " : "; it has ",
                          text_label(export->name).text);
    }
    error_write(error, "%s has no export %s%s", plugin->path, text_label(name).text,
                buffer_text(&others));
    buffer_free(&others);
    return -1;
}

const Outcome *plugin_call(PluginBox *box, int export, const char *name, Bytes input, int64_t limit,
                           bool shutting_down) {
    Sandbox *sandbox = &box->sandbox;
    const Listener *listener = &sandbox->setup.listener;
    emit(listener, (Event){EVENT_CALL, NO_SEAT, sandbox->now, name, .value = input});
    Outcome *outcome = sandbox_call(sandbox, export, input, limit);
    outcome->shutting_down = shutting_down;
    // A command ends by exiting, and Extism takes a status of 0 for success.
    if (outcome->ending == ENDING_EXITED && !outcome->exit) outcome->ending = ENDING_RETURNED;
    emit(listener, (Event){EVENT_OUTPUT, NO_SEAT, outcome->exit, .key = outcome->error,
                           .value = outcome->output});
    emit(listener, (Event){EVENT_RETURN, NO_SEAT, sandbox->now, name, .outcome = outcome});
    return outcome;
}
