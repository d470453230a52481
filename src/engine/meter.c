// Charging every basic block would double both compile and run time. Instead cost is owed along
// each path and paid at loop heads, at function entry, and wherever enough has built up. Where
// paths meet, the middle of what they owe is paid, so the count is approximate but repeatable, and
// no path goes far unpaid.
#include "engine/meter.h"

#include "engine/helpers.h"
#include "engine/work.h"

#include <stdlib.h>

enum { MOST_OWED = 192 * WORK_INSTRUCTION, SMALL_BULK = 4096, OP_NOP = 1 };

// What the paths to one point owe. Unreached when `most` is negative.
typedef struct {
    int64_t least, most;
} Debt;

static const Debt unreached = {INT64_MAX, -1};

struct MeterBlock {
    Debt branches; // of the branches to this block
    Debt skipping; // of the path round an `if`
    bool is_loop;
    size_t blank; // for a loop's charge; 0 if its branches pay instead
};

typedef struct {
    Meter *meter;
    Buffer *out;
    Reader code;
    Debt debt;
    Instruction previous[2]; // the last, and the one before
    size_t previous_end;     // of the last in `out`
    int64_t entry_work;
    LoopKind scan;
    size_t scan_end;
    uint32_t locals; // how many the guest declared
    bool calls, branched, dispatch_written, traced;
} Walk;

static Debt merged(Debt a, Debt b) { return (Debt){MIN(a.least, b.least), MAX(a.most, b.most)}; }
static int64_t middle(Debt debt) { return debt.most < 0 ? 0 : (debt.least + debt.most) / 2; }

static void pay(Walk *walk, int64_t extra) {
    write_spend(walk->out, walk->meter->outline, GLOBAL_BUDGET, middle(walk->debt) + extra);
    walk->debt = (Debt){0};
}

// Until the first branch there is one path, so it can all be paid on entry.
static void owe(Walk *walk, int64_t work) {
    if (!walk->branched) walk->entry_work += work;
    if (!walk->branched || walk->debt.most < 0) return;
    walk->debt = (Debt){walk->debt.least + work, walk->debt.most + work};
    if (walk->debt.most >= MOST_OWED) pay(walk, 0);
}

static size_t depth_of(const Walk *walk, int64_t label) {
    return walk->meter->blocks.count - 1 - (size_t)label;
}
static MeterBlock *block_at(const Walk *walk, int64_t label) {
    return &walk->meter->blocks.items[depth_of(walk, label)];
}

static void write_budget_check(Walk *walk) {
    write_indexed(walk->out, OP_GLOBAL_GET, added_global(walk->meter->outline, GLOBAL_BUDGET));
    write_stop_if_negative(walk->out);
}

// Call before writing the branch: one to a dispatch loop pays for the turn itself.
static void branch(Walk *walk, int64_t label) {
    MeterBlock *target = block_at(walk, label);
    if (target->is_loop && !target->blank)
        pay(walk, WORK_LOOP_TURN), write_budget_check(walk);
    else
        target->branches = merged(target->branches, walk->debt);
}

// A forward jump is still charged as the loop turn that it is on the arcade.
static void write_jump(Walk *walk, int64_t label) {
    const Dispatch *dispatch = &walk->meter->dispatch;
    bool dispatched = dispatch->loop && dispatch->loop == depth_of(walk, label) &&
                      walk->previous[1].op == OP_I32_CONST &&
                      walk->previous[0].op == OP_LOCAL_SET &&
                      walk->previous[0].operand == dispatch->local;
    size_t target = dispatched ? dispatch_target(dispatch, walk->previous[1].operand) : 0;
    if (target) pay(walk, WORK_LOOP_TURN), label = (int64_t)depth_of(walk, (int64_t)target);
    branch(walk, label);
    write_indexed(walk->out, OP_BR, (uint32_t)label);
    walk->debt = unreached;
}

static void write_branch_table(Walk *walk, Instruction table) {
    const Dispatch *dispatch = &walk->meter->dispatch;
    bool is_dispatch = dispatch->loop && !walk->dispatch_written;
    Reader labels = reader_of(bytes_after(table.bytes, 1));
    bool paid = false;
    for (read_index(&labels); reader_more(&labels);) {
        uint32_t label = read_index(&labels);
        bool pays = block_at(walk, label)->is_loop && !block_at(walk, label)->blank;
        if (!(pays && paid)) branch(walk, label);
        paid |= pays;
    }
    // Nearly every call enters at the top, which a test finds sooner than a table does.
    if (is_dispatch) {
        write_ops(walk->out, OP_I32_EQZ);
        write_indexed(walk->out, OP_BR_IF,
                      (uint32_t)depth_of(walk, (int64_t)dispatch_target(dispatch, 0)));
        write_indexed(walk->out, OP_LOCAL_GET, dispatch->local);
    }
    walk->dispatch_written |= is_dispatch;
    buffer_add(walk->out, table.bytes);
    walk->debt = unreached;
}

static void push_block(Walk *walk, MeterBlock block) {
    if (!vector_push(&walk->meter->blocks, block)) walk->out->failed = true;
}

static void open_loop(Walk *walk, Instruction loop) {
    Meter *meter = walk->meter;
    MeterBlock block = {unreached, unreached, true, 0};
    uint32_t budget = added_global(meter->outline, GLOBAL_BUDGET);
    if (meter->outline->built_by_go && !walk->branched && loop.bytes.data[1] == TYPE_NONE &&
        dispatch_recognise(&meter->dispatch, walk->code, meter->blocks.count)) {
        owe(walk, WORK_LOOP_TURN);
        buffer_add(walk->out, loop.bytes);
    } else {
        buffer_add(walk->out, loop.bytes);
        write_indexed(walk->out, OP_GLOBAL_GET, budget);
        write_ops(walk->out, OP_I64_CONST);
        block.blank = write_blank(walk->out);
        write_ops(walk->out, OP_I64_SUB);
        write_indexed(walk->out, OP_GLOBAL_SET, budget);
        write_budget_check(walk);
        walk->debt = (Debt){0};
    }
    push_block(walk, block);
}

static void close_block(Walk *walk) {
    const MeterBlock *block = block_at(walk, 0);
    if (block->blank)
        fill_blank(walk->out, block->blank, (uint64_t)(WORK_LOOP_TURN + middle(block->branches)));
    if (!block->is_loop) walk->debt = merged(walk->debt, merged(block->branches, block->skipping));
    dispatch_note_end(&walk->meter->dispatch, --walk->meter->blocks.count);
}

static void write_control(Walk *walk, Instruction instruction) {
    switch (instruction.op) {
    case OP_LOOP: open_loop(walk, instruction); return;
    case OP_BR: write_jump(walk, instruction.operand); return;
    case OP_RETURN: write_jump(walk, (int64_t)depth_of(walk, 0)); return;
    case OP_BR_TABLE: write_branch_table(walk, instruction); return;
    case OP_BR_IF: branch(walk, instruction.operand); break;
    case OP_BLOCK: push_block(walk, (MeterBlock){unreached, unreached, false, 0}); break;
    case OP_IF: push_block(walk, (MeterBlock){unreached, walk->debt, false, 0}); break;
    case OP_ELSE:
        branch(walk, 0);
        walk->debt = block_at(walk, 0)->skipping;
        block_at(walk, 0)->skipping = unreached;
        break;
    case OP_END: close_block(walk); break;
    default: walk->debt = unreached; break;
    }
    buffer_add(walk->out, instruction.bytes);
}

static int64_t work_of(uint32_t op) {
    if (op == OP_BLOCK || op == OP_END || op == OP_ELSE || op == OP_NOP) return 0;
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
static int64_t small_length(const Walk *walk) {
    int64_t length = walk->previous[0].operand;
    return walk->previous[0].op == OP_I32_CONST && length >= 0 && length <= SMALL_BULK ? length
                                                                                       : -1;
}

static void write_plain(Walk *walk, Instruction instruction) {
    const Meter *meter = walk->meter;
    switch (instruction.op) {
    case OP_NOP: return;
    case OP_I32_WRAP: // Go widens and narrows nearly every address, which only slows the compiler
        if (walk->previous[0].op != OP_I64_EXTEND_U || walk->out->size != walk->previous_end) break;
        walk->out->size--;
        return;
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
    case OP_MEMORY_FILL:
        if (small_length(walk) < 0) call_helper(walk, HELPER_CHARGE_BYTES);
        buffer_add(walk->out, instruction.bytes);
        owe(walk, MAX(small_length(walk), 0) * WORK_BULK_BYTE);
        return;
    case OP_TABLE_INIT:
    case OP_TABLE_COPY:
    case OP_TABLE_GROW:
    case OP_TABLE_FILL: call_helper(walk, HELPER_CHARGE_ELEMENTS); break;
    default: break;
    }
    // Most are a byte or two, for which calling memcpy would double the time of the whole pass.
    uint8_t *to = buffer_extend(walk->out, instruction.bytes.size);
    for (size_t i = 0; to && i < instruction.bytes.size; i++) to[i] = instruction.bytes.data[i];
}

static void trace_before(Walk *walk, uint32_t op) {
    bool constant = walk->previous[0].op == OP_I32_CONST || walk->previous[0].op == OP_I64_CONST;
    if (walk->code.at >= walk->scan_end || (walk->scan == LOOP_SCANS_BYTES && is_equality(op)))
        write_comparison_log(walk->out, &walk->meter->tracer, walk->meter->outline, op, constant,
                             walk->locals);
}

static void trace_after(Walk *walk, uint32_t op) {
    bool is_dispatch = walk->meter->dispatch.loop && !walk->dispatch_written;
    if (op == OP_LOOP && !is_dispatch) walk->scan = classify_loop(walk->code, &walk->scan_end);
    bool starts_path = op == OP_IF || op == OP_ELSE || op == OP_BR_IF || op == OP_END;
    if (starts_path && walk->code.at >= walk->scan_end && walk->meter->blocks.count &&
        walk->debt.most >= 0)
        write_edge_mark(walk->out, &walk->meter->tracer);
}

static void write_instruction(Walk *walk, Instruction instruction) {
    bool is_control = instruction.op <= OP_RETURN && instruction.op != OP_NOP;
    // Nothing may come between a dispatch loop and its table.
    bool in_dispatch = walk->meter->dispatch.loop && !walk->dispatch_written;
    if (!in_dispatch && work_of(instruction.op)) owe(walk, work_of(instruction.op));
    if (walk->traced) trace_before(walk, instruction.op);
    (is_control ? write_control : write_plain)(walk, instruction);
    if (walk->traced) trace_after(walk, instruction.op);
    walk->branched |= is_control && instruction.op != OP_BLOCK;
    walk->previous[1] = walk->previous[0];
    walk->previous[0] = instruction;
    walk->previous_end = walk->out->size;
}

static void write_locals(Walk *walk, Buffer *out, uint32_t function) {
    uint32_t groups = read_index(&walk->code);
    size_t start = walk->code.at;
    walk->locals = (uint32_t)outline_type_of(walk->meter->outline, function)->parameters.size;
    for (uint32_t i = 0; i < groups && !walk->code.failed; i++) {
        walk->locals += read_index(&walk->code);
        read_u8(&walk->code);
    }
    write_index(out, groups + (walk->traced ? TRACE_LOCAL_GROUPS : 0));
    buffer_add(out, reader_since(&walk->code, start));
    if (walk->traced) write_trace_locals(out);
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
    out->failed |= meter->code.failed || meter->dispatch.failed;
}

bool meter_function(Meter *meter, uint32_t function, Bytes body, Buffer *out) {
    Walk walk = {.meter = meter, .out = &meter->code, .code = reader_of(body)};
    walk.traced = meter->tracer.detailed && meter->tracer.detailed[function];
    write_locals(&walk, out, function);
    int64_t frame_size = STACK_FRAME + STACK_LOCAL * (int64_t)walk.locals;
    walk.entry_work = MAX((int64_t)walk.locals - FREE_LOCALS, 0) * WORK_INSTRUCTION;
    if (meter->tracer.detailed) write_function_mark(out, function);
    if (walk.traced) write_edge_mark(out, &meter->tracer);

    meter->code.size = meter->blocks.count = meter->dispatch.loop = 0;
    push_block(&walk, (MeterBlock){unreached, unreached, false, 0});
    while (reader_more(&walk.code) && !meter->code.failed) {
        Instruction instruction = read_instruction(&walk.code);
        if (walk.code.failed) return false;
        write_instruction(&walk, instruction);
    }

    // Only a loop or a call can run for long, so a function with no call needs no check of its own.
    write_spend(out, meter->outline, GLOBAL_BUDGET, walk.entry_work + middle(walk.debt));
    if (walk.calls) write_entry_checks(out, meter->outline, frame_size);
    write_body_block(out, meter, function);
    if (walk.calls) write_spend(out, meter->outline, GLOBAL_STACK, -frame_size);
    write_ops(out, OP_END);
    return true;
}

void meter_free(Meter *meter) {
    buffer_free(&meter->code);
    free(meter->blocks.items);
    free(meter->dispatch.targets.items);
}
