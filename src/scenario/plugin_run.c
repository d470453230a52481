#include "scenario/plugin_run.h"

#include "engine/work.h"
#include "sandbox/host.h"
#include "scenario/recording.h"

#include <strings.h>

static void note_unscripted(PluginRun *run, const char *what, Bytes name) {
    if (!run->unscripted.size)
        buffer_printf(&run->unscripted, UNSCRIPTED "%s %.*s", what, BYTES_FORMAT(name));
    sandbox_stop(&run->box.sandbox, ENDING_FAULTED, UNSCRIPTED "%s %.*s", what, BYTES_FORMAT(name));
}

// Says whether the answer came, and was not an error.
static bool await(Sandbox *sandbox, int64_t after, bool hang, const char *error, const char *what) {
    int64_t delay = hang ? INT64_MAX : or_default(after, 0);
    if (delay && !sandbox_wait(sandbox, delay, ENDING_WAITED_OUT, what)) return false;
    if (error) sandbox_stop(sandbox, ENDING_FAULTED, "%s: %s", what, error);
    return !error;
}

static void fetch(Sandbox *sandbox, const HttpRequest *request, HttpReply *reply) {
    PluginRun *run = sandbox->setup.owner;
    const Reply *replies = run->script->replies.items;
    Pool pool = {0};
    const char *url = url_text(&pool, &request->url);
    size_t at = 0, count = run->script->replies.count;
    while (at < count &&
           (run->replied[at] || !url_fits(replies[at].url, url) ||
            (replies[at].method && strcasecmp(replies[at].method, request->method) != 0)))
        at++;
    if (at == count)
        note_unscripted(run, request->method, bytes_of(url));
    else
        run->replied[at] = true;
    if (at < count && await(sandbox, replies[at].after, replies[at].hang, replies[at].error, url)) {
        reply->status = (int)or_default(replies[at].status, 200);
        buffer_add(&reply->body, replies[at].body);
        EACH_IN(Pair, header, replies[at].headers)
        sandbox_require_memory(sandbox,
                               http_add_header(&reply->headers, header->key, header->value));
    }
    sandbox_require_memory(sandbox, !pool.failed);
    pool_free(&pool);
}

static bool answers_for(const ImportReply *reply, const Import *import) {
    return bytes_are(import->name, reply->name) &&
           bytes_are(import->module, reply->module ? reply->module : USER_MODULE);
}

static HOST_CALL(answer_import) {
    PluginRun *run = sandbox->setup.owner;
    const ImportReply *replies = run->script->imports.items;
    Bytes input = kernel_read(sandbox, arguments[0]);
    emit(&sandbox->setup.listener,
         (Event){EVENT_IMPORT, NO_SEAT, .key = sandbox->import->name, .value = input});
    for (size_t at = 0; at < run->script->imports.count; at++) {
        const ImportReply *reply = &replies[at];
        if (!answers_for(reply, sandbox->import) || (run->imported[at] && !reply->always) ||
            (reply->input.data && !bytes_equal(reply->input, input)))
            continue;
        run->imported[at] = true;
        if (!await(sandbox, reply->after, reply->hang, reply->error, reply->name)) return 0;
        return reply->output.data ? kernel_write(sandbox, reply->output)
                                  : (uint64_t)or_default(reply->value, 0);
    }
    note_unscripted(run,
                    label_printf("%s to the import", text_label(bytes_first(input, 60)).text).text,
                    sandbox->import->name);
    return 0;
}

// Any import in Extism's namespace for host functions links, so that only calling it needs a
// script.
static const HostEntry *find_import(void *owner, const Import *import) {
    static const HostEntry scripted = {"scripted", NULL, WORK_HOST_CALL, answer_import};
    const PluginRun *run = owner;
    EACH_IN(ImportReply, reply, run->script->imports) {
        if (answers_for(reply, import)) return &scripted;
    }
    return bytes_are(import->module, USER_MODULE) ? &scripted : NULL;
}

bool plugin_run_open(PluginRun *run, const Plugin *plugin, const Script *script, Tier tier,
                     Listener listener, Error *error) {
    const RoomSetup *room = &script->room;
    run->plugin = plugin;
    run->script = script;
    run->replied = pool_new(&run->pool, bool, script->replies.count);
    run->imported = pool_new(&run->pool, bool, script->imports.count);
    if (run->pool.failed) return fail_memory(error);
    SandboxSetup setup = {.tier = tier,
                          .clock = CLOCK_VIRTUAL,
                          .now = or_default(room->clock, seed_epoch(room->seed)),
                          .seed = room->seed,
                          .policy = &script->policy,
                          .config = &room->config,
                          .listener = listener,
                          .owner = run,
                          .find_import = find_import,
                          .fetch = fetch};
    return plugin_open(&run->box, plugin, setup, room->limits, error);
}

void plugin_run_close(PluginRun *run) {
    plugin_close(&run->box);
    buffer_free(&run->last_output);
    buffer_free(&run->last_error);
    buffer_free(&run->unscripted);
    pool_free(&run->pool);
}

static bool call(PluginRun *run, const Step *step, Error *error) {
    if (run->closed)
        return fail(error, "%s:%d: the plugin has been closed", run->script->path, step->line);
    int export = plugin_find_export(run->plugin, step->text, error);
    if (export < 0) return fail(error, "%s:%d: %s", run->script->path, step->line, error->message);
    plugin_call(&run->box, export, (const char *)step->text.data, step->input.trailing,
                run->box.deadline, false);
    return true;
}

static void close_plugin(PluginRun *run) {
    int export = plugin_find_export(run->plugin, bytes_of("close"), NULL);
    if (export >= 0 && !run->closed)
        plugin_call(&run->box, export, "close", (Bytes){0},
                    or_default(run->script->room.limits.shutdown, run->box.deadline), true);
    run->closed = true;
}

// The last call's output lives in the old instance, and may yet be asked about.
static bool hibernate(PluginRun *run, Error *error) {
    Sandbox *sandbox = &run->box.sandbox;
    Buffer output = {0}, problem = {0};
    buffer_add(&output, sandbox->outcome.output);
    buffer_add(&problem, sandbox->outcome.error);
    buffer_free(&run->last_output);
    buffer_free(&run->last_error);
    run->last_output = output;
    run->last_error = problem;
    sandbox->outcome.output = buffer_bytes(&output);
    sandbox->outcome.error = buffer_bytes(&problem);
    emit(&sandbox->setup.listener, (Event){.kind = EVENT_HIBERNATE, .seat = NO_SEAT});
    return output.failed || problem.failed ? fail_memory(error)
                                           : sandbox_transplant(sandbox, error);
}

bool plugin_run_act(PluginRun *run, const Step *step, Error *error) {
    switch (step->kind) {
    case STEP_CALL: return call(run, step, error);
    case STEP_CLOSE: close_plugin(run); return true;
    case STEP_HIBERNATE: return hibernate(run, error);
    case STEP_CONFIG: return table_add_pairs(&run->box.config, step->list) || fail_memory(error);
    default: run->box.sandbox.now = MAX(run->box.sandbox.now, step->amount); return true;
    }
}

void plugin_run_add_unused(const PluginRun *run, Buffer *out) {
    const Reply *replies = run->script->replies.items;
    const ImportReply *imports = run->script->imports.items;
    for (size_t i = 0; i < run->script->replies.count; i++)
        if (!run->replied[i])
            buffer_printf(out, "%sno request used the reply for %s", out->size ? "\n" : "",
                          replies[i].url);
    for (size_t i = 0; i < run->script->imports.count; i++)
        if (!run->imported[i] && !imports[i].always)
            buffer_printf(out, "%sno call used the reply for the import %s", out->size ? "\n" : "",
                          imports[i].name);
}
