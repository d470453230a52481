// A plugin run for real: real files, network, clock and entropy, under the same policy code.
#include "sandbox/host.h"
#include "sandbox/network.h"
#include "scenario/recording.h"
#include "scenario/report.h"

#include <stdlib.h>
#include <time.h>

enum { DENIALS_KEPT = 32 };

struct proctor_sandbox {
    const Plugin *plugin;
    proctor_sandbox_options options;
    Policy policy;
    Limits limits;
    PluginBox box;
    bool disposed;
    void *client;
    Judge judge; // of the last call
    Buffer denials, error_text, input;
    Recording recording;
    Label last_name; // of the export last called, so that calling it again needs no search
    int last_export;
};

static void hear(void *context, const Event *event) {
    proctor_sandbox *sandbox = context;
    judge_read(&sandbox->judge, event);
    if (event->kind == EVENT_DENIED && sandbox->judge.tally.denials <= DENIALS_KEPT)
        event_describe(&sandbox->denials, event), buffer_byte(&sandbox->denials, '\n');
    if (event->kind == EVENT_LOG && sandbox->options.log)
        sandbox->options.log(sandbox->options.context, event->name, event->value.data,
                             event->value.size);
}

static void fetch(Sandbox *inner, const HttpRequest *request, HttpReply *reply) {
    proctor_sandbox *sandbox = inner->setup.owner;
    network_fetch(&sandbox->client, inner, request, reply);
    if (sandbox->options.record) recording_add_exchange(&sandbox->recording, inner, request, reply);
}

static HOST_CALL(refuse_import) {
    sandbox_stop(sandbox, ENDING_FAULTED,
                 "it called the host function %s, which only a scenario's \"imports\" can provide",
                 text_label(sandbox->import->name).text);
    return 0;
}

static const HostEntry *find_import(void *owner, const Import *import) {
    static const HostEntry absent = {"absent", NULL, 0, refuse_import};
    return bytes_are(import->module, USER_MODULE) ? &absent : NULL;
}

static bool read_policy(Policy *policy, const proctor_sandbox_options *options, Error *error) {
    bool read = true;
    for (const char *const *rule = options->fs; read && rule && *rule; rule++)
        read = policy_add_file_rule(policy, *rule, ".", error);
    for (const char *const *rule = options->fetch; read && rule && *rule; rule++)
        read = policy_add_fetch_rule(policy, *rule, error);
    for (const char *const *rule = options->deny; read && rule && *rule; rule++)
        read = policy_deny(policy, *rule, error);
    return read;
}

proctor_sandbox *proctor_sandbox_open(const Plugin *plugin, const proctor_sandbox_options *options,
                                      Error *error) {
    static const proctor_sandbox_options defaults;
    static const Table no_config;
    proctor_sandbox *sandbox = calloc(1, sizeof *sandbox);
    if (!sandbox) return fail_memory(error), NULL;
    if (!options) options = &defaults;
    sandbox->plugin = plugin;
    sandbox->options = *options;
    sandbox->limits =
        (Limits){options->deadline ? MIN(MAX(*options->deadline, 0), LONGEST_LIMIT) : UNSET, UNSET,
                 options->memory ? MAX(*options->memory, WASM_PAGE) : UNSET};
    sandbox->judge.enabled = ALL_VERDICTS;
    sandbox->last_export = -1;
    SandboxSetup setup = {.tier = options->few_calls ? TIER_BASELINE : TIER_OPTIMISED,
                          .clock = CLOCK_REAL,
                          .now = time(NULL) * SECOND,
                          .policy = &sandbox->policy,
                          .config = &no_config,
                          .arguments = options->arguments,
                          .environment = options->environment,
                          .listener = {hear, sandbox},
                          .owner = sandbox,
                          .find_import = find_import,
                          .fetch = fetch};
    if (read_policy(&sandbox->policy, options, error) &&
        plugin_open(&sandbox->box, plugin, setup, sandbox->limits, error))
        return sandbox;
    proctor_sandbox_free(sandbox);
    return NULL;
}

void proctor_sandbox_dispose(proctor_sandbox *sandbox) {
    plugin_close(&sandbox->box);
    network_close(&sandbox->client);
    sandbox->disposed = true;
}

void proctor_sandbox_free(proctor_sandbox *sandbox) {
    if (!sandbox) return;
    proctor_sandbox_dispose(sandbox);
    judge_clear(&sandbox->judge);
    buffer_free(&sandbox->denials);
    buffer_free(&sandbox->error_text);
    buffer_free(&sandbox->input);
    recording_free(&sandbox->recording);
    policy_free(&sandbox->policy);
    free(sandbox);
}

static bool check_open(const proctor_sandbox *sandbox, Error *error) {
    return !sandbox->disposed || fail(error, "the sandbox has been disposed");
}

bool proctor_sandbox_configure(proctor_sandbox *sandbox, const char *key, const void *value,
                               size_t size, Error *error) {
    return check_open(sandbox, error) &&
           (table_set(&sandbox->box.config, bytes_of(key), bytes_at(value, size)) ||
            fail_memory(error));
}

static const Finding *first_failure(const Judge *judge) {
    for (Verdict verdict = 0; judge->breached >> verdict; verdict++)
        if (judge->findings[verdict].status == PROCTOR_FAIL) return &judge->findings[verdict];
    return NULL;
}

// The last call's output may be passed back in, but it lies in the arena, which a call first wipes.
static Bytes outside_arena(proctor_sandbox *sandbox, Bytes input) {
    Span arena = sandbox->box.sandbox.kernel.arena;
    if ((uintptr_t)input.data - (uintptr_t)arena.data >= arena.size) return input;
    sandbox->input.size = 0;
    buffer_add(&sandbox->input, input);
    return buffer_bytes(&sandbox->input);
}

bool proctor_sandbox_call(proctor_sandbox *sandbox, const char *name, const void *input,
                          size_t size, proctor_call *call, Error *error) {
    if (!check_open(sandbox, error)) return false;
    if (sandbox->last_export < 0 || strcmp(name, sandbox->last_name.text) != 0) {
        if ((sandbox->last_export = plugin_find_export(sandbox->plugin, bytes_of(name), error)) < 0)
            return false;
        sandbox->last_name = label_printf("%s", name);
    }
    Bytes given = outside_arena(sandbox, bytes_at(input, size));
    if (sandbox->input.failed) return fail_memory(error);
    judge_clear(&sandbox->judge);
    sandbox->judge.tally = (Tally){0};
    sandbox->denials.size = sandbox->error_text.size = 0;
    const Outcome *outcome =
        plugin_call(&sandbox->box, sandbox->last_export, name, given, sandbox->box.deadline, false);
    const Finding *failure = first_failure(&sandbox->judge);
    if (failure)
        buffer_add(&sandbox->error_text,
                   outcome->error.size ? outcome->error : buffer_bytes(&failure->detail));
    *call = (proctor_call){failure ? finding_name(failure->verdict) : NULL,
                           buffer_text(&sandbox->error_text),
                           outcome->exit,
                           outcome->output.data,
                           outcome->output.size,
                           outcome->work};
    if (sandbox->options.record)
        recording_add_call(&sandbox->recording, name, given, outcome, call->verdict);
    return !(sandbox->box.sandbox.out_of_memory || sandbox->error_text.failed) ||
           fail_memory(error);
}

Report *proctor_sandbox_report(proctor_sandbox *sandbox, Error *error) {
    Report *report = report_new(REPORT_CALL, sandbox->last_name.text, sandbox->plugin->path);
    if (!report) return fail_memory(error), NULL;
    for (Verdict verdict = 0; verdict < VERDICTS; verdict++)
        report_add(report, &sandbox->judge.findings[verdict]);
    report->tally = sandbox->judge.tally;
    report->tally.denials = sandbox->box.sandbox.denials;
    buffer_add(&report->notes, buffer_bytes(&sandbox->denials));
    buffer_add(&report->output, sandbox->box.sandbox.outcome.output);
    report->pool.failed |= report->output.failed;
    return report_checked(report, error);
}

bool proctor_sandbox_preopen(const proctor_sandbox *sandbox, size_t index,
                             proctor_preopen *preopen) {
    const Policy *policy = &sandbox->box.policy;
    if (index >= policy->files.count || policy->denied[CAPABILITY_FS]) return false;
    const FileRule *rule = &policy->files.items[index];
    *preopen = (proctor_preopen){rule->host, rule->guest, rule->writable};
    return true;
}

const char *proctor_sandbox_outbound(const proctor_sandbox *sandbox, size_t index) {
    const Policy *policy = &sandbox->box.policy;
    return index < policy->fetches.count && !policy->denied[CAPABILITY_FETCH]
               ? policy->fetches.items[index].text
               : NULL;
}

bool proctor_sandbox_counter(const proctor_sandbox *sandbox, size_t index,
                             proctor_counter *counter) {
    if (index == 0) *counter = (proctor_counter){DENIAL_COUNTER, sandbox->box.sandbox.denials};
    return index == 0;
}

bool proctor_sandbox_save(proctor_sandbox *sandbox, const char *path, Error *error) {
    return check_open(sandbox, error) &&
           recording_save(&sandbox->recording, path, sandbox->plugin, &sandbox->box,
                          &sandbox->policy, sandbox->limits, error);
}
