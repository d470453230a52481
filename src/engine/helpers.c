#include "engine/helpers.h"

#include "engine/trace.h"
#include "engine/work.h"

#include <stddef.h>

// The kernel ignores a byte access to its own header.
enum { KERNEL_HEADER_SIZE = 56 };

void write_stop_if_negative(Buffer *out) {
    write_ops(out, OP_I64_CONST, 0, OP_I64_LT_S, OP_IF, TYPE_NONE, OP_UNREACHABLE, OP_END);
}

void write_spend(Buffer *out, const Outline *outline, AddedGlobal global, int64_t amount) {
    write_indexed(out, OP_GLOBAL_GET, added_global(outline, global));
    write_signed(out, OP_I64_CONST, amount);
    write_ops(out, OP_I64_SUB);
    write_indexed(out, OP_GLOBAL_SET, added_global(outline, global));
}

// Charges `each` for every unit that the first parameter counts.
static void write_charge_each(Buffer *out, const Outline *outline, int64_t each) {
    uint32_t budget = added_global(outline, GLOBAL_BUDGET);
    write_indexed(out, OP_GLOBAL_GET, budget);
    write_ops(out, OP_LOCAL_GET, 0, OP_I64_EXTEND_U);
    write_signed(out, OP_I64_CONST, each);
    write_ops(out, OP_I64_MUL, OP_I64_SUB);
    write_indexed(out, OP_GLOBAL_SET, budget);
    write_indexed(out, OP_GLOBAL_GET, budget);
    write_stop_if_negative(out);
}

static void write_memory_bytes(Buffer *out, uint8_t memory) {
    write_ops(out, OP_MEMORY_SIZE, memory, OP_I64_EXTEND_U, OP_I64_CONST, 16, OP_I64_SHL);
}

static void write_grow(Buffer *out, const Outline *outline) {
    write_ops(out, OP_LOCAL_GET, 0, OP_MEMORY_GROW, MEMORY_GUEST, OP_LOCAL_TEE, 1);
    write_ops(out, OP_I32_CONST, 0, OP_I32_LT_S, OP_IF, TYPE_NONE, OP_I64_CONST, 1);
    write_indexed(out, OP_GLOBAL_SET, added_global(outline, GLOBAL_REFUSED));
    write_spend(out, outline, GLOBAL_BUDGET, WORK_KERNEL_CALL);
    write_ops(out, OP_ELSE);
    write_spend(out, outline, GLOBAL_BUDGET, WORK_HOST_CALL);
    write_charge_each(out, outline, WORK_NEW_PAGE);
    write_ops(out, OP_END, OP_LOCAL_GET, 1);
}

// A length beyond all of memory goes uncharged: it is about to trap, and that is the fault to name.
static void write_charge_bytes(Buffer *out, const Outline *outline) {
    write_ops(out, OP_LOCAL_GET, 0, OP_LOCAL_GET, 0, OP_I64_EXTEND_U);
    write_memory_bytes(out, MEMORY_GUEST);
    write_ops(out, OP_I64_GT_U, OP_BR_IF, 0);
    write_charge_each(out, outline, WORK_BULK_BYTE);
}

static void write_charge_elements(Buffer *out, const Outline *outline) {
    write_ops(out, OP_LOCAL_GET, 0, OP_LOCAL_GET, 0);
    write_signed(out, OP_I32_CONST, TABLE_LIMIT + 1);
    write_ops(out, OP_I32_GE_U, OP_BR_IF, 0);
    write_charge_each(out, outline, WORK_TABLE_ELEMENT);
}

static void write_address(Buffer *out) { write_ops(out, OP_LOCAL_GET, 0, OP_I32_WRAP); }

static void write_input_address(Buffer *out) {
    write_ops(out, OP_I32_CONST, offsetof(ArenaHeader, input_offset));
    write_access(out, OP_I64_LOAD, MEMORY_ARENA, 0);
    write_ops(out, OP_LOCAL_GET, 0, OP_I64_ADD, OP_I32_WRAP);
}

// Returns early, with whatever is on the stack, unless the first parameter is inside the arena.
static void write_arena_guard(Buffer *out) {
    write_ops(out, OP_LOCAL_GET, 0, OP_I64_CONST, KERNEL_HEADER_SIZE, OP_I64_LT_U, OP_BR_IF, 0);
    write_ops(out, OP_LOCAL_GET, 0);
    write_memory_bytes(out, MEMORY_ARENA);
    write_ops(out, OP_I64_GE_U, OP_BR_IF, 0);
}

static void write_store_u8(Buffer *out, const Outline *outline) {
    write_arena_guard(out);
    write_address(out);
    write_ops(out, OP_LOCAL_GET, 1);
    write_access(out, OP_I32_STORE8, MEMORY_ARENA, 0);
}

static void write_store_u64(Buffer *out, const Outline *outline) {
    write_address(out);
    write_ops(out, OP_LOCAL_GET, 1);
    write_access(out, OP_I64_STORE, MEMORY_ARENA, 0);
}

static void write_load_u8(Buffer *out, const Outline *outline) {
    write_ops(out, OP_I32_CONST, 0);
    write_arena_guard(out);
    write_ops(out, OP_DROP);
    write_address(out);
    write_access(out, OP_I32_LOAD8_U, MEMORY_ARENA, 0);
}

static void write_load_u64(Buffer *out, const Outline *outline) {
    write_address(out);
    write_access(out, OP_I64_LOAD, MEMORY_ARENA, 0);
}

static void write_input_load_u8(Buffer *out, const Outline *outline) {
    write_ops(out, OP_I32_CONST, 0, OP_LOCAL_GET, 0);
    write_ops(out, OP_I32_CONST, offsetof(ArenaHeader, input_length));
    write_access(out, OP_I64_LOAD, MEMORY_ARENA, 0);
    write_ops(out, OP_I64_GE_U, OP_BR_IF, 0, OP_DROP);
    write_input_address(out);
    write_access(out, OP_I32_LOAD8_U, MEMORY_ARENA, 0);
}

static void write_input_load_u64(Buffer *out, const Outline *outline) {
    write_input_address(out);
    write_access(out, OP_I64_LOAD, MEMORY_ARENA, 0);
}

static const struct {
    const char *import, *signature;
    int64_t work;
    void (*write)(Buffer *out, const Outline *outline);
} helpers[HELPERS] = {
    [HELPER_GROW] = {NULL, "i:i", 0, write_grow},
    [HELPER_CHARGE_BYTES] = {NULL, "i:i", 0, write_charge_bytes},
    [HELPER_CHARGE_ELEMENTS] = {NULL, "i:i", 0, write_charge_elements},
    [HELPER_LOG_COMPARISON] = {NULL, "iII:", 0, NULL},
    [HELPER_STORE_U8] = {"store_u8", "Ii:", WORK_KERNEL_CALL, write_store_u8},
    [HELPER_STORE_U64] = {"store_u64", "II:", WORK_HOST_CALL, write_store_u64},
    [HELPER_LOAD_U8] = {"load_u8", "I:i", WORK_KERNEL_CALL, write_load_u8},
    [HELPER_LOAD_U64] = {"load_u64", "I:I", WORK_HOST_CALL, write_load_u64},
    [HELPER_INPUT_LOAD_U8] = {"input_load_u8", "I:i", WORK_KERNEL_CALL, write_input_load_u8},
    [HELPER_INPUT_LOAD_U64] = {"input_load_u64", "I:I", WORK_HOST_CALL, write_input_load_u64},
};

Helper helper_for_import(const Outline *outline, uint32_t import) {
    const Import *wanted = &outline->imports.items[import];
    if (!bytes_are(wanted->module, KERNEL_MODULE)) return HELPERS;
    for (Helper helper = HELPER_STORE_U8; helper < HELPERS; helper++)
        if (bytes_are(wanted->name, helpers[helper].import) &&
            !strcmp(type_signature(outline_type_of(outline, import)).text,
                    helpers[helper].signature))
            return helper;
    return HELPERS;
}

const char *helper_signature(Helper helper) { return helpers[helper].signature; }

void write_helper_body(Buffer *out, const Outline *outline, Helper helper, bool traced) {
    write_ops(out, 1, 1, TYPE_I32);
    if (helpers[helper].work) write_spend(out, outline, GLOBAL_BUDGET, helpers[helper].work);
    if (helpers[helper].write)
        helpers[helper].write(out, outline);
    else if (traced)
        write_comparison_logger(out);
    write_ops(out, OP_END);
}
