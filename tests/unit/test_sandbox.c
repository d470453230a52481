// The C API for plugins and for judging hosts.
#include "base/file.h"
#include "conform/hosts.h"
#include "support.h"

#include <unistd.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    Pool pool;
    proctor_plugin *plugin;
    const char *folder, *mount; // the rule mounts the folder, writable, as /out
} Fixture;

static int set_up(void **state) {
    Fixture *fixture = *state = calloc(1, sizeof *fixture);
    if (!fixture) return -1;
    fixture->plugin = proctor_plugin_load(GUESTS "plugin.wasm", NULL);
    fixture->folder = folder_make_scratch(&fixture->pool, NULL);
    if (!fixture->plugin || !fixture->folder) return -1;
    fixture->mount = pool_printf(&fixture->pool, "rw:%s:/out", fixture->folder);
    return 0;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    folder_remove(fixture->folder);
    proctor_plugin_free(fixture->plugin);
    pool_free(&fixture->pool);
    free(fixture);
    return 0;
}

static proctor_sandbox *open_sandbox(const Fixture *fixture, proctor_sandbox_options options) {
    proctor_error error = {""};
    options.few_calls = true;
    proctor_sandbox *sandbox = proctor_sandbox_open(fixture->plugin, &options, &error);
    assert_string_equal(error.message, "");
    return sandbox;
}

static proctor_call call(proctor_sandbox *sandbox, const char *name, const char *input) {
    proctor_call result = {0};
    assert_true(proctor_sandbox_call(sandbox, name, input, strlen(input), &result, NULL));
    return result;
}

static void assert_output(proctor_call result, const char *output) {
    assert_null(result.verdict);
    assert_int_equal(result.output_size, strlen(output));
    assert_memory_equal(result.output, output, result.output_size);
}

static size_t open_descriptors(void) {
    Pool pool = {0};
    Names names = {0};
    assert_true(folder_list(&pool, "/proc/self/fd", &names, NULL));
    pool_free(&pool);
    return names.count;
}

static void sandboxes_keep_their_own_state(void **state) {
    proctor_sandbox *first = open_sandbox(*state, (proctor_sandbox_options){0});
    proctor_sandbox *second = open_sandbox(*state, (proctor_sandbox_options){0});
    assert_true(proctor_sandbox_configure(first, "mode", "hard", 4, NULL));
    assert_output(call(first, "count", ""), "1");
    assert_output(call(first, "count", ""), "2");
    assert_output(call(second, "count", ""), "1");
    assert_output(call(first, "config", "mode"), "hard");
    assert_output(call(second, "config", "mode"), "");
    proctor_sandbox_free(first);
    proctor_sandbox_free(second);
}

static void an_output_can_be_the_next_input(void **state) {
    proctor_sandbox *sandbox = open_sandbox(*state, (proctor_sandbox_options){0});
    proctor_call last = call(sandbox, "echo", "round and round");
    assert_true(proctor_sandbox_call(sandbox, "echo", last.output, last.output_size, &last, NULL));
    assert_output(last, "round and round");
    proctor_sandbox_free(sandbox);
}

static void a_failing_guest_is_a_verdict_and_a_wrong_name_an_error(void **state) {
    proctor_sandbox *sandbox = open_sandbox(*state, (proctor_sandbox_options){0});
    proctor_call failed = call(sandbox, "fail", "out of cheese");
    assert_string_equal(failed.verdict, "guest fault");
    assert_string_equal(failed.error, "out of cheese");
    proctor_report *report = proctor_sandbox_report(sandbox, NULL);
    assert_int_equal(proctor_report_status(report), PROCTOR_FAIL);
    proctor_report_free(report);

    proctor_error error;
    assert_false(proctor_sandbox_call(sandbox, "absent", NULL, 0, &failed, &error));
    assert_non_null(strstr(error.message, "has no export \"absent\""));
    assert_output(call(sandbox, "count", ""), "1");
    proctor_sandbox_free(sandbox);
}

static void limits_hold_and_zero_is_a_real_one(void **state) {
    proctor_sandbox *sandbox =
        open_sandbox(*state, (proctor_sandbox_options){.deadline = &(int64_t){0}});
    assert_string_equal(call(sandbox, "count", "").verdict, "callback deadline");
    proctor_sandbox_free(sandbox);
    sandbox = open_sandbox(*state, (proctor_sandbox_options){.memory = &(int64_t){1 << 20}});
    assert_string_equal(call(sandbox, "allocate", "2000000").verdict, "linear memory");
    proctor_sandbox_free(sandbox);
}

static void the_policy_can_be_read_back(void **state) {
    const Fixture *fixture = *state;
    proctor_sandbox *sandbox = open_sandbox(
        fixture, (proctor_sandbox_options){.fs = LIST(fixture->mount), .fetch = LIST("a.test:81")});
    proctor_preopen preopen;
    assert_true(proctor_sandbox_preopen(sandbox, 0, &preopen));
    assert_string_equal(preopen.host, fixture->folder);
    assert_string_equal(preopen.guest, "/out");
    assert_true(preopen.writable);
    assert_false(proctor_sandbox_preopen(sandbox, 1, &preopen));
    assert_string_equal(proctor_sandbox_outbound(sandbox, 0), "a.test:81");
    assert_null(proctor_sandbox_outbound(sandbox, 1));
    proctor_sandbox_free(sandbox);
}

static void disposing_twice_is_harmless_and_keeps_the_counters(void **state) {
    const Fixture *fixture = *state;
    proctor_sandbox *sandbox =
        open_sandbox(fixture, (proctor_sandbox_options){.fs = LIST(fixture->mount)});
    assert_output(call(sandbox, "read", "/out/../a.txt"), "refused");
    proctor_sandbox_dispose(sandbox);
    proctor_sandbox_dispose(sandbox);

    proctor_counter counter;
    assert_true(proctor_sandbox_counter(sandbox, 0, &counter));
    assert_string_equal(counter.name, "plugin.permission_denied_total");
    assert_int_equal(counter.value, 1);
    assert_false(proctor_sandbox_preopen(sandbox, 0, &(proctor_preopen){0}));
    assert_false(proctor_sandbox_call(sandbox, "count", NULL, 0, &(proctor_call){0}, NULL));
    assert_false(proctor_sandbox_configure(sandbox, "a", "b", 1, NULL));
    proctor_sandbox_free(sandbox);
    proctor_sandbox_free(NULL);
}

// Each guest leaves a file open, and every other sandbox fails at its second mount.
static void ten_thousand_sandboxes_leave_no_descriptor(void **state) {
    const Fixture *fixture = *state;
    proctor_sandbox_options options = {.fs = LIST(fixture->mount)};
    proctor_sandbox_options broken = {.fs = LIST(fixture->mount, GUESTS "absent:/absent")};
    proctor_sandbox *sandbox = open_sandbox(fixture, options);
    assert_output(call(sandbox, "write", "/out/a.txt text"), "ok");
    proctor_sandbox_free(sandbox);
    size_t before = open_descriptors();
    for (int made = 0; made < 10000; made++) {
        sandbox = open_sandbox(fixture, options);
        assert_output(call(sandbox, "truncate", "/out/a.txt"), "ok");
        proctor_sandbox_free(sandbox);
        assert_null(proctor_sandbox_open(fixture->plugin, &broken, NULL));
    }
    assert_int_equal(open_descriptors(), before);
}

// A factory as an embedder would write it, which loads the plugin that the suite names. Each
// scenario has a process to itself, and makes one sandbox.
static proctor_plugin *probe;

static void *create(void *context, const proctor_host_request *request, proctor_error *error) {
    probe = proctor_plugin_load(request->wasm, error);
    return probe ? own_host.create(probe, request, error) : NULL;
}

static void release(void *handle) {
    own_host.release(handle);
    proctor_plugin_free(probe);
}

static void assert_conformance(proctor_host host, const proctor_conform_options *options,
                               int exit_code, const char *mention) {
    host.create = create;
    host.release = release;
    proctor_results *results = proctor_conform("mine", &host, options, NULL);
    assert_non_null(results);
    assert_int_equal(proctor_results_exit_code(results), exit_code);
    char *json = proctor_results_render(results, PROCTOR_JSON);
    assert_non_null(strstr(json, mention));
    free(json);
    proctor_results_free(results);
}

static void a_sound_factory_conforms(void **state) {
    assert_conformance(own_host, NULL, 0, "dispose is idempotent");
}

static const char *no_outbound(void *handle, size_t index) { return NULL; }
static const char *dying_outbound(void *handle, size_t index) { return raise(SIGKILL), NULL; }
static const char *hanging_outbound(void *handle, size_t index) { return pause(), NULL; }

static void a_factory_that_lies_dies_or_hangs_fails(void **state) {
    proctor_host host = own_host;
    host.outbound = no_outbound;
    assert_conformance(host, NULL, 1, "the outbound list lacks");
    host.outbound = dying_outbound;
    assert_conformance(host, NULL, 1, "mine died");
    host.outbound = hanging_outbound;
    assert_conformance(host, &(proctor_conform_options){.timeout = &(int64_t){200000000}}, 1,
                       "mine hung");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sandboxes_keep_their_own_state),
        cmocka_unit_test(an_output_can_be_the_next_input),
        cmocka_unit_test(a_failing_guest_is_a_verdict_and_a_wrong_name_an_error),
        cmocka_unit_test(limits_hold_and_zero_is_a_real_one),
        cmocka_unit_test(the_policy_can_be_read_back),
        cmocka_unit_test(disposing_twice_is_harmless_and_keeps_the_counters),
        cmocka_unit_test(ten_thousand_sandboxes_leave_no_descriptor),
        cmocka_unit_test(a_sound_factory_conforms),
        cmocka_unit_test(a_factory_that_lies_dies_or_hangs_fails),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
