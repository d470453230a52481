#include "engine/instance.h"

#include "base/pool.h"
#include "engine/helpers.h"
#include "engine/rewrite.h"
#include "engine/runtime.h"
#include "engine/work.h"

#include <stdlib.h>

enum { MOST_TABLES = 16 };

typedef struct {
    Instance *instance;
    Binding binding;
    Helper helper;
    const FunctionType *type;
} BoundImport;

struct Instance {
    const Outline *outline;
    Pool pool;
    wasmtime_store_t *store;
    wasmtime_context_t *context;
    wasmtime_instance_t handle;
    wasmtime_memory_t memories[MEMORY_COVERAGE + 1];
    wasmtime_global_t *globals;
    wasmtime_func_t *exports; // found on first use
    Backing backing;
    bool stopped_by_host;
};

static wasmtime_extern_t find_export(Instance *instance, Bytes name) {
    wasmtime_extern_t item = {0};
    wasmtime_instance_export_get(instance->context, &instance->handle,
                                 name.size ? (const char *)name.data : "", name.size, &item);
    return item;
}

static wasmtime_extern_t find_added(Instance *instance, uint8_t kind, uint32_t index) {
    return find_export(instance, bytes_of(added_export_name(kind, index).text));
}

static wasm_trap_t *call_raw(Instance *instance, const wasmtime_func_t *function,
                             wasmtime_val_raw_t *values, size_t count) {
    wasm_trap_t *trap = NULL;
    Error error;
    if (runtime_check(
            wasmtime_func_call_unchecked(instance->context, function, values, count, &trap),
            "the engine failed", &error))
        return trap;
    return wasmtime_trap_new(error.message, strlen(error.message));
}

static uint64_t raw_bits(uint8_t type, const wasmtime_val_raw_t *raw) {
    return type == TYPE_I32 || type == TYPE_F32 ? (uint32_t)raw->i32 : (uint64_t)raw->i64;
}

static wasm_trap_t *call_host(void *environment, wasmtime_caller_t *caller, wasmtime_val_raw_t *raw,
                              size_t count) {
    BoundImport *import = environment;
    uint64_t values[MOST_HOST_VALUES];
    values[0] = 0;
    for (size_t i = 0; i < import->type->parameters.size; i++)
        values[i] = raw_bits(import->type->parameters.data[i], &raw[i]);
    if (!import->binding.call(import->binding.host, values)) {
        import->instance->stopped_by_host = true;
        return wasmtime_trap_new("stopped", strlen("stopped"));
    }
    for (size_t i = 0; i < import->type->results.size; i++) raw[i].i64 = i ? 0 : (int64_t)values[0];
    return NULL;
}

// Direct calls were rewritten; this serves a guest that reaches the import through a table.
static wasm_trap_t *call_helper(void *environment, wasmtime_caller_t *caller,
                                wasmtime_val_raw_t *raw, size_t count) {
    BoundImport *import = environment;
    Instance *instance = import->instance;
    wasmtime_extern_t helper =
        find_added(instance, EXTERN_FUNCTION, helper_function(instance->outline, import->helper));
    return call_raw(instance, &helper.of.func, raw, count);
}

static wasm_valtype_vec_t value_types(Bytes codes) {
    static const wasm_valkind_t kinds[] = {WASM_I32, WASM_I64, WASM_F32, WASM_F64};
    wasm_valtype_vec_t types;
    wasm_valtype_vec_new_uninitialized(&types, codes.size);
    for (size_t i = 0; i < codes.size; i++)
        types.data[i] = wasm_valtype_new(kinds[TYPE_I32 - codes.data[i]]);
    return types;
}

static bool bind_import(Instance *instance, const Host *host, uint32_t index, BoundImport *import,
                        wasmtime_extern_t *item, Error *error) {
    const Outline *outline = instance->outline;
    *import = (BoundImport){
        instance, {0}, helper_for_import(outline, index), outline_type_of(outline, index)};
    Label signature = type_signature(import->type);
    if (import->type->parameters.size > MOST_HOST_VALUES ||
        signature.text[strspn(signature.text, "iIfF:")] ||
        import->type->results.size > MOST_HOST_VALUES)
        return fail(error, "imports %s with a type that no host function has",
                    text_label(outline->imports.items[index].name).text);
    if (!(import->binding.host = pool_array(&instance->pool, 1, host->link_size)))
        return fail_memory(error);
    if (import->helper == HELPERS && !host->resolve(host->context, &outline->imports.items[index],
                                                    signature.text, &import->binding, error))
        return false;
    wasm_valtype_vec_t parameters = value_types(import->type->parameters);
    wasm_valtype_vec_t results = value_types(import->type->results);
    wasm_functype_t *type = wasm_functype_new(&parameters, &results);
    item->kind = WASMTIME_EXTERN_FUNC;
    wasmtime_func_new_unchecked(instance->context, type,
                                import->helper == HELPERS ? call_host : call_helper, import, NULL,
                                &item->of.func);
    wasm_functype_delete(type);
    return true;
}

static Label trap_reason(const wasm_trap_t *trap) {
    wasm_message_t message;
    wasm_trap_message(trap, &message);
    Bytes rest = text_trim(bytes_at(message.data, strnlen(message.data, message.size))),
          last = rest;
    while (rest.size) last = text_trim(bytes_split(&rest, '\n'));
    if (bytes_start_with(last, "wasm trap: ")) last = bytes_after(last, strlen("wasm trap: "));
    Label reason = label_printf("%.*s", BYTES_FORMAT(last));
    wasm_byte_vec_delete(&message);
    return reason;
}

static bool instantiate(Instance *instance, const Code *code, const Host *host, Error *error) {
    size_t count = instance->outline->imports.count;
    BoundImport *imports = pool_new(&instance->pool, BoundImport, count);
    wasmtime_extern_t *items = pool_new(&instance->pool, wasmtime_extern_t, count);
    instance->globals = pool_new(&instance->pool, wasmtime_global_t,
                                 added_global(instance->outline, ADDED_GLOBALS));
    instance->exports =
        pool_new(&instance->pool, wasmtime_func_t, instance->outline->exports.count);
    if (instance->pool.failed) return fail_memory(error);
    for (uint32_t i = 0; i < count; i++)
        if (!bind_import(instance, host, i, &imports[i], &items[i], error)) return false;
    wasm_trap_t *trap = NULL;
    if (!runtime_check(wasmtime_instance_new(instance->context, code->module, items, count,
                                             &instance->handle, &trap),
                       "cannot be instantiated", error))
        return false;
    if (!trap) return true;
    error_write(error, "cannot be instantiated: %s", trap_reason(trap).text);
    wasm_trap_delete(trap);
    return false;
}

Instance *instance_new(Module *module, Tier tier, const Host *host, Error *error) {
    Code code;
    if (!module_code(module, tier, &code, error)) return NULL;
    Instance *instance = calloc(1, sizeof *instance);
    if (!instance) return fail_memory(error), NULL;
    instance->outline = module_outline(module);
    instance->store = wasmtime_store_new(code.engine, NULL, NULL);
    instance->context = wasmtime_store_context(instance->store);
    wasmtime_store_limiter(
        instance->store,
        (int64_t)MAX(host->memory_limit, tier == TIER_TRACED ? 2 * MIB : WASM_PAGE), TABLE_LIMIT,
        -1, MOST_TABLES, -1);
    if (!instantiate(instance, &code, host, error)) return instance_free(instance), NULL;
    for (uint32_t memory = 0; memory <= (tier == TIER_TRACED ? MEMORY_COVERAGE : MEMORY_ARENA);
         memory++)
        instance->memories[memory] = find_added(instance, EXTERN_MEMORY, memory).of.memory;
    return instance;
}

void instance_free(Instance *instance) {
    if (!instance) return;
    wasmtime_store_delete(instance->store);
    pool_free(&instance->pool);
    free(instance->backing.names);
    free(instance);
}

const Outline *instance_outline(const Instance *instance) { return instance->outline; }

static const wasmtime_global_t *global_at(Instance *instance, uint32_t index) {
    wasmtime_global_t *global = &instance->globals[index];
    if (!global->store_id) *global = find_added(instance, EXTERN_GLOBAL, index).of.global;
    return global;
}

static int64_t get_added(Instance *instance, AddedGlobal global) {
    wasmtime_val_t value;
    wasmtime_global_get(instance->context,
                        global_at(instance, added_global(instance->outline, global)), &value);
    return value.of.i64;
}

static void set_value(Instance *instance, uint32_t global, const wasmtime_val_t *value) {
    runtime_check(wasmtime_global_set(instance->context, global_at(instance, global), value), "",
                  NULL);
}

static void set_added(Instance *instance, AddedGlobal global, int64_t number) {
    set_value(instance, added_global(instance->outline, global),
              &(wasmtime_val_t){.kind = WASMTIME_I64, .of.i64 = number});
}

static size_t global_size(const Instance *instance, uint32_t global) {
    uint8_t type = instance->outline->globals.items[global].type;
    return type == TYPE_V128 ? 16 : type == TYPE_I32 || type == TYPE_F32 ? 4 : 8;
}

GlobalValue instance_global(Instance *instance, uint32_t global) {
    wasmtime_val_t value;
    GlobalValue bits = {{0}};
    wasmtime_global_get(instance->context, global_at(instance, global), &value);
    memcpy(bits.bytes, &value.of, global_size(instance, global));
    return bits;
}

void instance_set_global(Instance *instance, uint32_t global, GlobalValue bits) {
    wasmtime_val_t value;
    wasmtime_global_get(instance->context, global_at(instance, global), &value);
    memcpy(&value.of, bits.bytes, global_size(instance, global));
    set_value(instance, global, &value);
}

int64_t instance_added_global(Instance *instance, AddedGlobal global) {
    return get_added(instance, global);
}
int64_t instance_budget(Instance *instance) { return get_added(instance, GLOBAL_BUDGET); }

void instance_set_budget(Instance *instance, int64_t budget) {
    set_added(instance, GLOBAL_BUDGET, budget);
}

bool instance_take_refusal(Instance *instance) {
    bool refused = get_added(instance, GLOBAL_REFUSED);
    if (refused) set_added(instance, GLOBAL_REFUSED, 0);
    return refused;
}

static void read_backtrace(const Instance *instance, const wasm_trap_t *trap, Stop *stop) {
    wasm_frame_vec_t frames;
    wasm_trap_trace(trap, &frames);
    for (size_t i = 0; i < frames.size && stop->frame_count < MOST_FRAMES; i++) {
        uint32_t function = wasm_frame_func_index(frames.data[i]);
        if (function >= instance->outline->functions.count) continue;
        if (!stop->frame_count) stop->offset = wasm_frame_func_offset(frames.data[i]);
        stop->frames[stop->frame_count++] = function;
    }
    wasm_frame_vec_delete(&frames);
}

static void call_function(Instance *instance, const wasmtime_func_t *function, uint32_t index,
                          const uint64_t *arguments, Stop *stop) {
    const FunctionType *type = outline_type_of(instance->outline, index);
    size_t count = MAX(type->parameters.size, type->results.size);
    stop->result = 0;
    stop->frame_count = 0;
    if (count > MOST_HOST_VALUES || type->results.size > 1) {
        stop->kind = STOP_TRAPPED;
        stop->trap = label_printf("an export cannot have the type %s", type_signature(type).text);
        return;
    }
    wasmtime_val_raw_t values[MOST_HOST_VALUES];
    memset(values, 0, count * sizeof *values);
    for (size_t i = 0; arguments && i < type->parameters.size; i++)
        values[i].i64 = (int64_t)arguments[i];
    instance->stopped_by_host = false;
    set_added(instance, GLOBAL_STACK, STACK_LIMIT);
    wasm_trap_t *trap = call_raw(instance, function, values, count);
    stop->kind = instance_budget(instance) < 0 ? STOP_OUT_OF_WORK
                 : instance->stopped_by_host   ? STOP_BY_HOST
                 : trap                        ? STOP_TRAPPED
                                               : STOP_RETURNED;
    if (!trap) {
        if (type->results.size) stop->result = raw_bits(type->results.data[0], &values[0]);
        return;
    }
    stop->overflowed = get_added(instance, GLOBAL_STACK) < 0;
    stop->trap = stop->overflowed ? label_printf("call stack exhausted") : trap_reason(trap);
    read_backtrace(instance, trap, stop);
    wasm_trap_delete(trap);
}

void instance_call(Instance *instance, int export, const uint64_t *arguments, Stop *stop) {
    const Export *declared = &instance->outline->exports.items[export];
    wasmtime_func_t *function = &instance->exports[export];
    if (!function->store_id) *function = find_export(instance, declared->name).of.func;
    call_function(instance, function, declared->index, arguments, stop);
}

void instance_start(Instance *instance, Stop *stop) {
    int64_t start = start_function(instance->outline);
    *stop = (Stop){.kind = STOP_RETURNED};
    if (start < 0) return;
    wasmtime_extern_t item = find_added(instance, EXTERN_FUNCTION, (uint32_t)start);
    call_function(instance, &item.of.func, (uint32_t)start, NULL, stop);
}

Span instance_memory(Instance *instance, uint32_t memory) {
    return (Span){wasmtime_memory_data(instance->context, &instance->memories[memory]),
                  wasmtime_memory_data_size(instance->context, &instance->memories[memory])};
}

Backing *instance_backing(Instance *instance) { return &instance->backing; }

bool instance_grow_to(Instance *instance, uint32_t memory, size_t size) {
    size_t present = instance_memory(instance, memory).size;
    uint64_t before;
    return size <= present ||
           runtime_check(wasmtime_memory_grow(instance->context, &instance->memories[memory],
                                              (size - present + WASM_PAGE - 1) / WASM_PAGE,
                                              &before),
                         "", NULL);
}
