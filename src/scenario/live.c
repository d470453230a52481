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
    Buffer denials, error_text;
    Recording recording;
    Label last_name; // of the export last called, so that calling it again needs no search
    int last_export;
};

static void hear(void *context, const Event *event) {
    proctor_sandbox *live = context;
    judge_read(&live->judge, event);
    if (event->kind == EVENT_DENIED && live->judge.tally.denials <= DENIALS_KEPT)
        event_describe(&live->denials, event), buffer_byte(&live->denials, '\n');
    if (event->kind == EVENT_LOG && live->options.log)
        live->options.log(live->options.context, event->name, event->value.data, event->value.size);
}

static void fetch(Sandbox *sandbox, const HttpRequest *request, HttpReply *reply) {
    proctor_sandbox *live = sandbox->setup.owner;
    network_fetch(&live->client, sandbox, request, reply);
    if (live->options.record) recording_add_exchange(&live->recording, sandbox, request, reply);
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
    proctor_sandbox *live = calloc(1, sizeof *live);
    if (!live) return fail_memory(error), NULL;
    if (!options) options = &defaults;
    live->plugin = plugin;
    live->options = *options;
    live->limits =
        (Limits){options->deadline ? MIN(MAX(*options->deadline, 0), LONGEST_LIMIT) : UNSET, UNSET,
                 options->memory ? MAX(*options->memory, WASM_PAGE) : UNSET};
    live->judge.enabled = ALL_VERDICTS;
    live->last_export = -1;
    SandboxSetup setup = {.tier = options->few_calls ? TIER_BASELINE : TIER_OPTIMISED,
                          .clock = CLOCK_REAL,
                          .now = time(NULL) * SECOND,
                          .policy = &live->policy,
                          .config = &no_config,
                          .arguments = options->arguments,
                          .environment = options->environment,
                          .listener = {hear, live},
                          .owner = live,
                          .find_import = find_import,
                          .fetch = fetch};
    if (read_policy(&live->policy, options, error) &&
        plugin_open(&live->box, plugin, setup, live->limits, error))
        return live;
    proctor_sandbox_free(live);
    return NULL;
}

void proctor_sandbox_dispose(proctor_sandbox *live) {
    plugin_close(&live->box);
    network_close(&live->client);
    live->disposed = true;
}

void proctor_sandbox_free(proctor_sandbox *live) {
    if (!live) return;
    proctor_sandbox_dispose(live);
    judge_clear(&live->judge);
    buffer_free(&live->denials);
    buffer_free(&live->error_text);
    recording_free(&live->recording);
    policy_free(&live->policy);
    free(live);
}

static bool check_open(const proctor_sandbox *live, Error *error) {
    return !live->disposed || fail(error, "the sandbox has been disposed");
}

bool proctor_sandbox_configure(proctor_sandbox *live, const char *key, const void *value,
                               size_t size, Error *error) {
    return check_open(live, error) &&
           (table_set(&live->box.config, bytes_of(key), bytes_at(value, size)) ||
            fail_memory(error));
}

static const Finding *first_failure(const Judge *judge) {
    for (Verdict verdict = 0; judge->breached >> verdict; verdict++)
        if (judge->findings[verdict].status == PROCTOR_FAIL) return &judge->findings[verdict];
    return NULL;
}

bool proctor_sandbox_call(proctor_sandbox *live, const char *name, const void *input, size_t size,
                          proctor_call *call, Error *error) {
    if (!check_open(live, error)) return false;
    if (live->last_export < 0 || strcmp(name, live->last_name.text) != 0) {
        if ((live->last_export = plugin_find_export(live->plugin, bytes_of(name), error)) < 0)
            return false;
        live->last_name = label_printf("%s", name);
    }
    judge_clear(&live->judge);
    live->judge.tally = (Tally){0};
    live->denials.size = live->error_text.size = 0;
    const Outcome *outcome = plugin_call(&live->box, live->last_export, name, bytes_at(input, size),
                                         live->box.deadline, false);
    const Finding *failure = first_failure(&live->judge);
    if (failure)
        buffer_add(&live->error_text,
                   outcome->error.size ? outcome->error : buffer_bytes(&failure->detail));
    *call = (proctor_call){failure ? finding_name(failure->verdict) : NULL,
                           buffer_text(&live->error_text),
                           outcome->exit,
                           outcome->output.data,
                           outcome->output.size,
                           outcome->work};
    if (live->options.record)
        recording_add_call(&live->recording, name, bytes_at(input, size), outcome, call->verdict);
    return !(live->box.sandbox.out_of_memory || live->error_text.failed) || fail_memory(error);
}

Report *proctor_sandbox_report(proctor_sandbox *live, Error *error) {
    Report *report = report_new(REPORT_CALL, live->last_name.text, live->plugin->path);
    if (!report) return fail_memory(error), NULL;
    for (Verdict verdict = 0; verdict < VERDICTS; verdict++)
        report_add(report, &live->judge.findings[verdict]);
    report->tally = live->judge.tally;
    report->tally.denials = live->box.sandbox.denials;
    buffer_add(&report->notes, buffer_bytes(&live->denials));
    buffer_add(&report->output, live->box.sandbox.outcome.output);
    report->pool.failed |= report->output.failed;
    return report_checked(report, error);
}

bool proctor_sandbox_preopen(const proctor_sandbox *live, size_t index, proctor_preopen *preopen) {
    const Policy *policy = &live->box.policy;
    if (index >= policy->files.count || policy->denied[CAPABILITY_FS]) return false;
    const FileRule *rule = &policy->files.items[index];
    *preopen = (proctor_preopen){rule->host, rule->guest, rule->writable};
    return true;
}

const char *proctor_sandbox_outbound(const proctor_sandbox *live, size_t index) {
    const Policy *policy = &live->box.policy;
    return index < policy->fetches.count && !policy->denied[CAPABILITY_FETCH]
               ? policy->fetches.items[index].text
               : NULL;
}

bool proctor_sandbox_counter(const proctor_sandbox *live, size_t index, proctor_counter *counter) {
    if (index == 0) *counter = (proctor_counter){DENIAL_COUNTER, live->box.sandbox.denials};
    return index == 0;
}

bool proctor_sandbox_save(proctor_sandbox *live, const char *path, Error *error) {
    return check_open(live, error) &&
           recording_save(&live->recording, path, live->plugin, &live->box, &live->policy,
                          live->limits, error);
}
