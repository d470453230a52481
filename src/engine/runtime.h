// What the engine's own files share about Wasmtime.
#pragma once

#include "engine/module.h"

#include <wasmtime.h>

typedef struct {
    wasm_engine_t *engine;
    wasmtime_module_t *module;
} Code;

// Lent for as long as the module lives.
bool module_code(Module *module, Tier tier, Code *code, Error *error);

// By the rules of the baseline or the optimising compiler.
bool runtime_validate(Bytes wasm, bool baseline, Error *error);

// Deletes `problem` and keeps its innermost cause. Returns true if there was no problem.
bool runtime_check(wasmtime_error_t *problem, const char *doing, Error *error);
