// What a module declares, read without looking at its code. It borrows the module's bytes.
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "base/vector.h"
#include "engine/wasm.h"

typedef struct {
    Bytes parameters, results; // a type code a byte
} FunctionType;

typedef struct {
    Bytes module, name;
} Import;

typedef struct {
    Bytes name;
    uint8_t kind;
    uint32_t index;
} Export;

typedef struct {
    uint8_t type;
    bool saved; // mutable and numeric, so a snapshot can hold it
} Global;

typedef struct {
    Bytes sections[SECTION_KINDS];
    Bytes names; // the "name" section
    bool built_by_go;
    VECTOR(FunctionType) types;
    VECTOR(Import) imports;     // all are functions, and they come first in `functions`
    VECTOR(uint32_t) functions; // each one's type
    VECTOR(Global) globals;
    VECTOR(Export) exports;
    uint32_t initial_pages;
} Outline;

// Fills a zeroed outline, which must be freed even on failure.
bool outline_read(Outline *outline, Bytes wasm, Error *error);
void outline_free(Outline *outline);

static inline const FunctionType *outline_type_of(const Outline *outline, uint32_t function) {
    return &outline->types.items[outline->functions.items[function]];
}

// A type as text, "iI:f": parameters, then results; small letters have 32 bits, capitals 64.
Label type_signature(const FunctionType *type);
void write_signature(Buffer *out, const char *signature);

// The same for people: "(i32 i64) -> (f32)".
Label signature_label(const char *signature);

// The place in `exports` of the function with that name, or -1.
int outline_find_function(const Outline *outline, Bytes name);

// Calls `visit` for each name that the module gives a function.
void outline_each_function_name(const Outline *outline,
                                void (*visit)(void *context, uint32_t function, Bytes name),
                                void *context);

// Something to call it by, safe to show.
Label function_name_label(Bytes name);
Label outline_function_label(const Outline *outline, uint32_t function);
Label outline_global_label(const Outline *outline, uint32_t global);
