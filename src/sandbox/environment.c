// Extism's config, vars and logs.
#include "engine/work.h"
#include "sandbox/host.h"

// What Extism's Go SDK counts for each variable, on top of its bytes.
enum { VARIABLE_OVERHEAD = 40, LOG_LEVEL_TRACE = 0 };

static bool allowed(Sandbox *sandbox, Capability capability, Bytes key) {
    if (!sandbox->setup.policy->denied[capability]) return true;
    sandbox_deny(sandbox, capability, key, "");
    return false;
}

static uint64_t look_up(Sandbox *sandbox, Capability capability, const Table *table,
                        uint64_t key_block) {
    Bytes key = kernel_read(sandbox, key_block);
    const Bytes *value = allowed(sandbox, capability, key) && table ? table_get(table, key) : NULL;
    if (capability == CAPABILITY_VARS) kernel_free(sandbox, key_block);
    return value ? kernel_write(sandbox, *value) : 0;
}

static HOST_CALL(config_get) {
    return look_up(sandbox, CAPABILITY_CONFIG, sandbox->setup.config, arguments[0]);
}

static HOST_CALL(var_get) {
    return look_up(sandbox, CAPABILITY_VARS, &sandbox->variables, arguments[0]);
}

static void set_variable(Sandbox *sandbox, Bytes key, Bytes value) {
    Table *variables = &sandbox->variables;
    size_t size =
        variables->bytes + key.size + value.size + (variables->pairs.count + 1) * VARIABLE_OVERHEAD;
    sandbox_charge(sandbox, (int64_t)variables->pairs.count * WORK_TABLE_ELEMENT);
    if (size >= sandbox->setup.variable_limit)
        sandbox_stop(sandbox, ENDING_FAULTED,
                     "var_set: the variable store is full; its limit is %s",
                     size_label(sandbox->setup.variable_limit).text);
    else
        sandbox_require_memory(sandbox, table_set(variables, key, value));
}

static HOST_CALL(var_set) {
    Bytes key = kernel_read(sandbox, arguments[0]);
    if (!sandbox->setup.variable_limit)
        sandbox_stop(sandbox, ENDING_FAULTED, "var_set: this host has no variables");
    else if (allowed(sandbox, CAPABILITY_VARS, key) && arguments[1])
        set_variable(sandbox, key, kernel_read(sandbox, arguments[1]));
    else
        table_delete(&sandbox->variables, key);
    kernel_free(sandbox, arguments[0]);
    kernel_free(sandbox, arguments[1]);
    return 0;
}

static HOST_CALL(get_log_level) { return LOG_LEVEL_TRACE; }

static HOST_CALL(log_at_level) {
    static const char *const levels[] = {"trace", "debug", "info", "warn", "error", NULL};
    int level = text_lookup(bytes_after(sandbox->import->name, strlen("log_")), levels);
    sandbox_log(sandbox, levels[level], kernel_read(sandbox, arguments[0]), true);
    kernel_free(sandbox, arguments[0]);
    return 0;
}

const HostEntry environment_entries[] = {
    {"config_get", "I:I", WORK_HOST_CALL, config_get},
    {"var_get", "I:I", WORK_HOST_CALL, var_get},
    {"var_set", "II:", WORK_HOST_CALL, var_set},
    {"get_log_level", ":i", WORK_HOST_CALL, get_log_level},
    {"log_trace", "I:", WORK_HOST_CALL, log_at_level},
    {"log_debug", "I:", WORK_HOST_CALL, log_at_level},
    {"log_info", "I:", WORK_HOST_CALL, log_at_level},
    {"log_warn", "I:", WORK_HOST_CALL, log_at_level},
    {"log_error", "I:", WORK_HOST_CALL, log_at_level},
    {0},
};
