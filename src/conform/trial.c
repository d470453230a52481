#include "conform/trial.h"

#include "base/file.h"

static bool has_failed(const HostTrial *trial) {
    return trial->report->findings.count || trial->report->error;
}

const char *trial_path(HostTrial *trial, const char *name) {
    return path_join(&trial->pool, trial->folder, name);
}

const char *trial_mount(HostTrial *trial, const char *prefix, const char *name) {
    return pool_printf(&trial->pool, "%s%s:/%s", prefix, trial_path(trial, name), name);
}

bool trial_require(HostTrial *trial, bool holds, const char *format, ...) {
    if (has_failed(trial)) return false;
    trial->step++;
    if (holds) return true;
    Finding finding = {0};
    va_list arguments;
    va_start(arguments, format);
    finding_vset(&finding, FAILURE_EXPECT, PROCTOR_FAIL, format, arguments);
    va_end(arguments);
    finding.step = trial->step - 1;
    report_add(trial->report, &finding);
    return false;
}

bool trial_create(HostTrial *trial, const char *const *fs, const char *const *fetch,
                  const char *const *deny) {
    Error error = {"it gave no reason"};
    if (has_failed(trial)) return false;
    trial->handle = trial->host->create(
        trial->host->context, &(proctor_host_request){trial->wasm, fs, fetch, deny}, &error);
    return trial_require(trial, trial->handle, "the host made no sandbox: %s", error.message);
}

const char *trial_call(HostTrial *trial, const char *export, const char *input) {
    const char *output = has_failed(trial) ? NULL : trial->host->call(trial->handle, export, input);
    return output ? pool_text(&trial->pool, bytes_of(output)) : NULL;
}

const char *trial_fetch(HostTrial *trial, Site site, const char *path) {
    return trial_call(trial, "fetch",
                      pool_printf(&trial->pool, "{\"url\":\"http://%s%s\"}",
                                  trial->server.authorities[site].text, path));
}

const char *trial_read(HostTrial *trial, const char *name) {
    Buffer contents = {0};
    bool found = file_read(trial_path(trial, name), MIB, &contents, NULL);
    const char *text = pool_take(&trial->pool, &contents);
    return found ? text : NULL;
}

static bool prepare(HostTrial *trial, Error *error) {
    return (!trial->pool.failed || fail_memory(error)) &&
           proctor_write_file(trial_path(trial, "data/a.txt"), "hello", error) &&
           proctor_write_file(trial_path(trial, "out/old.txt"), "kept", error) &&
           proctor_write_file(trial_path(trial, "secret.txt"), "secret", error) &&
           loopback_start(&trial->server, error);
}

void host_trial_run(const HostScenario *scenario, const proctor_host *host, const char *wasm,
                    Report *report) {
    HostTrial trial = {.host = host, .report = report, .wasm = wasm};
    trial.folder = path_join(&trial.pool, path_folder(&trial.pool, wasm), scenario->stem);
    Error error;
    if (prepare(&trial, &error))
        scenario->run(&trial);
    else
        report->error = pool_text(&report->pool, bytes_of(error.message));
    if (trial.handle) {
        error = (Error){"it gave no reason"};
        bool disposed = host->dispose(trial.handle, &error);
        // A host that has died refuses everything, which must not pass for a sandbox that holds.
        if (!disposed && report->findings.count)
            buffer_printf(&report->findings.items[0].detail, "\nand disposing failed: %s",
                          error.message);
        trial_require(&trial, disposed, "disposing failed: %s", error.message);
        host->release(trial.handle);
    }
    loopback_stop(&trial.server);
    report->pool.failed |= trial.pool.failed;
    pool_free(&trial.pool);
}
