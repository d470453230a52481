#include "engine/module.h"

#include "engine/bulk.h"
#include "engine/cache.h"
#include "engine/rewrite.h"
#include "engine/runtime.h"
#include "engine/work.h"

#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

struct Module {
    Buffer wasm;
    Outline outline;
    Digest digest;
    bool too_hard_to_optimise; // as far as is known yet
    pthread_mutex_t lock;
    Code code[TIERS];
};

bool runtime_check(wasmtime_error_t *problem, const char *doing, Error *error) {
    if (!problem) return true;
    wasm_name_t message;
    wasmtime_error_message(problem, &message);
    Bytes rest = text_trim(bytes_at(message.data, message.size)), cause = rest;
    while (rest.size) cause = text_trim(bytes_split(&rest, '\n'));
    error_write(error, "%s: %.*s", doing, BYTES_FORMAT(cause));
    wasm_name_delete(&message);
    wasmtime_error_delete(problem);
    return false;
}

static bool is_forked;

// WebAssembly 2.0, as the arcade runs it, and several memories for the rewriter's sake.
static wasm_engine_t *engine_new(bool baseline) {
    wasm_config_t *config = wasm_config_new();
    wasmtime_config_strategy_set(config,
                                 baseline ? WASMTIME_STRATEGY_WINCH : WASMTIME_STRATEGY_CRANELIFT);
    // Winch leaves Cranelift a small stub for each function in a table, and Go has thousands there.
    if (baseline) wasmtime_config_cranelift_opt_level_set(config, WASMTIME_OPT_LEVEL_NONE);
    wasmtime_config_parallel_compilation_set(config, !is_forked);
    wasmtime_config_wasm_tail_call_set(config, false);
    wasmtime_config_wasm_relaxed_simd_set(config, false);
    wasmtime_config_wasm_function_references_set(config, false);
    wasmtime_config_wasm_gc_set(config, false);
    wasmtime_config_wasm_exceptions_set(config, false);
    wasmtime_config_wasm_memory64_set(config, false);
    wasmtime_config_wasm_multi_memory_set(config, true);
    wasmtime_config_native_unwind_info_set(config, baseline); // Winch insists
    wasmtime_config_max_wasm_stack_set(config, 2 * (size_t)STACK_LIMIT);
    wasmtime_config_async_stack_size_set(config, 2 * (size_t)STACK_LIMIT);
    return wasm_engine_new_with_config(config);
}

static wasm_engine_t *engines[2];

// A forked child has none of the threads that its parent's engines compile on.
static void forget_engines(void) {
    engines[0] = engines[1] = NULL;
    is_forked = true;
}

static wasm_engine_t *engine_for(bool baseline) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!engines[0] && !engines[1]) pthread_atfork(NULL, NULL, forget_engines);
    if (!engines[baseline]) engines[baseline] = engine_new(baseline);
    pthread_mutex_unlock(&lock);
    return engines[baseline];
}

bool runtime_validate(Bytes wasm, bool baseline, Error *error) {
    return runtime_check(wasmtime_module_validate(engine_for(baseline), wasm.data, wasm.size),
                         "not valid WebAssembly 2.0", error);
}

// Wasmtime refuses code for the wrong processor; this keeps machines that share a cache from
// overwriting each other's.
static uint64_t processor_features(void) {
    uint64_t features = getauxval(AT_HWCAP);
#if defined(__x86_64__)
    unsigned leaf[4] = {0};
    __get_cpuid_count(7, 0, &leaf[0], &leaf[1], &leaf[2], &leaf[3]);
    features = hash_quick(features, bytes_at(leaf, sizeof leaf));
#endif
    return features;
}

// ENGINE_SOURCE_HASH is of this folder, so any change to the rewriter or the options is a new key.
static Label cache_key(const Module *module, Tier tier) {
    uint64_t build =
        hash_quick(processor_features(), bytes_of(WASMTIME_VERSION ENGINE_SOURCE_HASH));
    return label_printf("%s-%016llx-%d", digest_label(&module->digest).text,
                        (unsigned long long)build, tier);
}

static bool load_cached(Module *module, Tier tier, bool baseline) {
    Code *code = &module->code[tier];
    if (code->module) return true;
    int fd = cache_open(cache_key(module, tier).text);
    if (fd < 0) return false;
    code->engine = engine_for(baseline);
    Label path = label_printf("/proc/self/fd/%d", fd);
    runtime_check(wasmtime_module_deserialize_file(code->engine, path.text, &code->module), "",
                  NULL);
    close(fd);
    return code->module;
}

static void store_cached(const Module *module, Tier tier) {
    wasm_byte_vec_t image;
    if (!runtime_check(wasmtime_module_serialize(module->code[tier].module, &image), "", NULL))
        return;
    cache_store(cache_key(module, tier).text, bytes_at(image.data, image.size));
    wasm_byte_vec_delete(&image);
}

// The original is validated, not just the result: there, a wild index could reach the meter.
static bool compile(Module *module, Tier tier, bool baseline, Error *error) {
    Code *code = &module->code[tier];
    code->engine = engine_for(baseline);
    Buffer rewritten = {0};
    bool compiled = bulk_check(&module->outline, error) &&
                    runtime_validate(buffer_bytes(&module->wasm), baseline, error) &&
                    rewrite_module(&module->outline, tier == TIER_TRACED, &rewritten, error) &&
                    runtime_check(wasmtime_module_new(code->engine, rewritten.data, rewritten.size,
                                                      &code->module),
                                  "cannot be compiled", error);
    buffer_free(&rewritten);
    // The optimiser leaves tens of megabytes free in its threads' heaps.
    if (!baseline) malloc_trim(0);
    if (compiled) store_cached(module, tier);
    return compiled;
}

static bool can_optimise(Module *module) {
    if (!module->too_hard_to_optimise)
        module->too_hard_to_optimise = !bulk_suits_optimiser(&module->outline);
    return !module->too_hard_to_optimise;
}

// Any code will do for the baseline tier, and Winch lacks external references and some SIMD.
static Tier find_baseline(Module *module, Error *error) {
    if (module->code[TIER_OPTIMISED].module) return TIER_OPTIMISED;
    if (module->code[TIER_BASELINE].module) return TIER_BASELINE;
    if (load_cached(module, TIER_OPTIMISED, false)) return TIER_OPTIMISED;
    if (load_cached(module, TIER_BASELINE, true) || compile(module, TIER_BASELINE, true, error))
        return TIER_BASELINE;
    return can_optimise(module) && compile(module, TIER_OPTIMISED, false, error) ? TIER_OPTIMISED
                                                                                 : TIERS;
}

static Tier find_tier(Module *module, Tier tier, Error *error) {
    if (tier == TIER_BASELINE) return find_baseline(module, error);
    if (!module->too_hard_to_optimise && load_cached(module, tier, false)) return tier;
    if (can_optimise(module)) return compile(module, tier, false, error) ? tier : TIERS;
    if (tier == TIER_OPTIMISED) return find_baseline(module, error);
    return load_cached(module, tier, true) || compile(module, tier, true, error) ? tier : TIERS;
}

bool module_code(Module *module, Tier tier, Code *code, Error *error) {
    pthread_mutex_lock(&module->lock);
    tier = find_tier(module, tier, error);
    if (tier < TIERS) *code = module->code[tier];
    pthread_mutex_unlock(&module->lock);
    return tier < TIERS;
}

bool module_prepare(Module *module, Tier tier, Error *error) {
    Code code;
    return module_code(module, tier, &code, error);
}

Module *module_new(Buffer *wasm, Error *error) {
    Module *module = calloc(1, sizeof *module);
    if (!module) return buffer_free(wasm), fail_memory(error), NULL;
    module->wasm = *wasm;
    *wasm = (Buffer){0};
    pthread_mutex_init(&module->lock, NULL);
    module->digest = hash_strong(buffer_bytes(&module->wasm));
    if (!outline_read(&module->outline, buffer_bytes(&module->wasm), error))
        return module_free(module), NULL;
    return module;
}

void module_free(Module *module) {
    if (!module) return;
    for (Tier tier = 0; tier < TIERS; tier++)
        if (module->code[tier].module) wasmtime_module_delete(module->code[tier].module);
    pthread_mutex_destroy(&module->lock);
    outline_free(&module->outline);
    buffer_free(&module->wasm);
    free(module);
}

const Outline *module_outline(const Module *module) { return &module->outline; }
const Digest *module_digest(const Module *module) { return &module->digest; }
