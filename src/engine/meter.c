// Charging every basic block would double both compile and run time. Instead cost is owed along
// each path and paid at loop heads, at function entry, and wherever enough has built up. Where
// paths meet, the middle of what they owe is paid, so the count is approximate but repeatable, and
// no path goes far unpaid.
#include "engine/meter.h"

#include "engine/helpers.h"
#include "engine/work.h"

#include <stdlib.h>

enum { MOST_OWED = 128 * WORK_INSTRUCTION, SMALL_BULK = 4096 };

// What the paths to one point owe. Unreached when `most` is negative.
typedef struct {
    int64_t least, most;
} Debt;

static const Debt unreached = {INT64_MAX, -1};

struct MeterBlock {
    uint32_t op;
    Debt branches; // of the branches to this block
    Debt skipping; // of the path round an `if`
    size_t blank;  // a loop's charge
};

typedef struct {
    Meter *meter;
    Buffer *out;
    Debt debt;
    Instruction previous;
    bool calls;
} Walk;

static Debt merged(Debt a, Debt b) { return (Debt){MIN(a.least, b.least), MAX(a.most, b.most)}; }
static int64_t middle(Debt debt) { return debt.most < 0 ? 0 : (debt.least + debt.most) / 2; }

static void owe(Walk *walk, int64_t work) {
    if (walk->debt.most < 0) return;
    walk->debt = (Debt){walk->debt.least + work, walk->debt.most + work};
    if (walk->debt.most < MOST_OWED) return;
    write_spend(walk->out, walk->meter->outline, GLOBAL_BUDGET, middle(walk->debt));
    walk->debt = (Debt){0};
}

static MeterBlock *block_at(const Walk *walk, uint64_t depth) {
    return &walk->meter->blocks.items[walk->meter->blocks.count - 1 - depth];
}

static void branch(Walk *walk, uint64_t depth) {
    MeterBlock *target = block_at(walk, depth);
    target->branches = merged(target->branches, walk->debt);
}

static void branch_table(Walk *walk, Instruction table) {
    Reader labels = reader_of(bytes_after(table.bytes, 1));
    for (read_index(&labels); reader_more(&labels);) branch(walk, read_index(&labels));
}

static size_t write_loop_charge(Buffer *out, const Outline *outline) {
    uint32_t budget = added_global(outline, GLOBAL_BUDGET);
    write_indexed(out, OP_GLOBAL_GET, budget);
    write_ops(out, OP_I64_CONST);
    size_t blank = write_blank(out);
    write_ops(out, OP_I64_SUB);
    write_indexed(out, OP_GLOBAL_SET, budget);
    write_indexed(out, OP_GLOBAL_GET, budget);
    write_stop_if_negative(out);
    return blank;
}

static void open_block(Walk *walk, uint32_t op) {
    MeterBlock block = {op, unreached, op == OP_IF ? walk->debt : unreached, 0};
    if (op == OP_LOOP) {
        block.blank = write_loop_charge(walk->out, walk->meter->outline);
        walk->debt = (Debt){0};
    }
    if (!vector_push(&walk->meter->blocks, block)) walk->out->failed = true;
}

static void close_block(Walk *walk) {
    MeterBlock *block = block_at(walk, 0);
    if (block->op == OP_LOOP)
        fill_blank(walk->out, block->blank, (uint64_t)(WORK_LOOP_TURN + middle(block->branches)));
    else
        walk->debt = merged(walk->debt, merged(block->branches, block->skipping));
    walk->meter->blocks.count--;
}

static void follow_control(Walk *walk, Instruction instruction) {
    switch (instruction.op) {
    case OP_BLOCK:
    case OP_LOOP:
    case OP_IF: open_block(walk, instruction.op); break;
    case OP_ELSE:
        branch(walk, 0);
        walk->debt = block_at(walk, 0)->skipping;
        block_at(walk, 0)->skipping = unreached;
        break;
    case OP_END: close_block(walk); break;
    case OP_BR_IF: branch(walk, (uint64_t)instruction.operand); break;
    case OP_BR: branch(walk, (uint64_t)instruction.operand), walk->debt = unreached; break;
    case OP_RETURN: branch(walk, walk->meter->blocks.count - 1), walk->debt = unreached; break;
    case OP_BR_TABLE: branch_table(walk, instruction), walk->debt = unreached; break;
    case OP_UNREACHABLE: walk->debt = unreached; break;
    default: break;
    }
}

static int64_t work_of(uint32_t op) {
    if (op == OP_BLOCK || op == OP_END || op == OP_ELSE) return 0;
    if (op == OP_CALL) return WORK_CALL;
    if (op == OP_CALL_INDIRECT) return 2 * (int64_t)WORK_CALL;
    if ((op >= OP_I32_DIV_S && op <= OP_I32_REM_U) || (op >= OP_I64_DIV_S && op <= OP_I64_REM_U))
        return WORK_DIVISION;
    return op >= OP_MEMORY_INIT && op <= OP_TABLE_FILL ? WORK_BULK_OPERATION : WORK_INSTRUCTION;
}

static void call_helper(Walk *walk, Helper helper) {
    write_indexed(walk->out, OP_CALL, helper_function(walk->meter->outline, helper));
}

// A small constant length stays in the compiler's sight.
static void charge_length(Walk *walk) {
    int64_t length = walk->previous.operand;
    if (walk->previous.op == OP_I32_CONST && length >= 0 && length <= SMALL_BULK)
        owe(walk, length * WORK_BULK_BYTE);
    else
        call_helper(walk, HELPER_CHARGE_BYTES);
}

static void write_instruction(Walk *walk, Instruction instruction) {
    const Meter *meter = walk->meter;
    switch (instruction.op) {
    case OP_RETURN: write_indexed(walk->out, OP_BR, (uint32_t)meter->blocks.count - 1); return;
    case OP_MEMORY_GROW: call_helper(walk, HELPER_GROW); return;
    case OP_CALL:
        if ((size_t)instruction.operand < meter->outline->imports.count) {
            write_indexed(walk->out, OP_CALL, meter->callees[instruction.operand]);
            return;
        }
        walk->calls = true;
        break;
    case OP_CALL_INDIRECT: walk->calls = true; break;
    case OP_MEMORY_INIT:
    case OP_MEMORY_COPY:
    case OP_MEMORY_FILL: charge_length(walk); break;
    case OP_TABLE_INIT:
    case OP_TABLE_COPY:
    case OP_TABLE_GROW:
    case OP_TABLE_FILL: call_helper(walk, HELPER_CHARGE_ELEMENTS); break;
    default: break;
    }
    buffer_add(walk->out, instruction.bytes);
}

static int64_t read_frame_size(Reader *reader, const FunctionType *type) {
    int64_t locals = (int64_t)type->parameters.size;
    for (uint32_t groups = read_index(reader); groups && !reader->failed; groups--) {
        locals += read_index(reader);
        read_u8(reader);
    }
    return STACK_FRAME + STACK_LOCAL * locals;
}

static void write_entry_checks(Buffer *out, const Outline *outline, int64_t frame_size) {
    write_spend(out, outline, GLOBAL_STACK, frame_size);
    write_indexed(out, OP_GLOBAL_GET, added_global(outline, GLOBAL_STACK));
    write_indexed(out, OP_GLOBAL_GET, added_global(outline, GLOBAL_BUDGET));
    write_ops(out, OP_I64_OR);
    write_stop_if_negative(out);
}

// The body goes in a block, so that every way out passes the same epilogue.
static void write_body_block(Buffer *out, const Meter *meter, uint32_t function) {
    Bytes results = outline_type_of(meter->outline, function)->results;
    if (results.size > 1)
        write_signed(out, OP_BLOCK, meter->result_types[meter->outline->functions.items[function]]);
    else
        write_ops(out, OP_BLOCK, results.size ? results.data[0] : TYPE_NONE);
    buffer_add(out, buffer_bytes(&meter->code));
    out->failed |= meter->code.failed;
}

bool meter_function(Meter *meter, uint32_t function, Bytes body, Buffer *out) {
    Reader reader = reader_of(body);
    int64_t frame_size = read_frame_size(&reader, outline_type_of(meter->outline, function));
    buffer_add(out, reader_since(&reader, 0));

    meter->code.size = meter->blocks.count = 0;
    Walk walk = {.meter = meter, .out = &meter->code};
    open_block(&walk, OP_BLOCK);
    while (reader_more(&reader) && !meter->code.failed) {
        Instruction instruction = read_instruction(&reader);
        if (reader.failed) return false;
        int64_t work = work_of(instruction.op);
        if (work) owe(&walk, work);
        write_instruction(&walk, instruction);
        follow_control(&walk, instruction);
        walk.previous = instruction;
    }

    // Only a loop or a call can run for long, so a function with no call needs no check of its own.
    write_spend(out, meter->outline, GLOBAL_BUDGET, middle(walk.debt));
    if (walk.calls) write_entry_checks(out, meter->outline, frame_size);
    write_body_block(out, meter, function);
    if (walk.calls) write_spend(out, meter->outline, GLOBAL_STACK, -frame_size);
    write_ops(out, OP_END);
    return true;
}

void meter_free(Meter *meter) {
    buffer_free(&meter->code);
    free(meter->blocks.items);
}
