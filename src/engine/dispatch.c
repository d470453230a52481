#include "engine/dispatch.h"

// How a block with no parameters or results reads as a signed number.
enum { EMPTY_BLOCK = TYPE_NONE - 0x80 };

bool dispatch_recognise(Dispatch *dispatch, Reader code, size_t depth) {
    size_t cases = 0;
    Instruction load;
    while ((load = read_instruction(&code)).op == OP_BLOCK && load.operand == EMPTY_BLOCK) cases++;
    Instruction table = read_instruction(&code);
    if (dispatch->loop || code.failed || load.op != OP_LOCAL_GET || table.op != OP_BR_TABLE)
        return false;
    Reader labels = reader_of(bytes_after(table.bytes, 1));
    dispatch->targets.count = 0;
    for (read_index(&labels); reader_more(&labels);) {
        uint32_t label = read_index(&labels);
        if (label >= cases) return false;
        dispatch->failed |= !vector_push(&dispatch->targets, (uint32_t)(depth + cases - label));
        if (dispatch->failed) return false;
    }
    dispatch->loop = depth;
    dispatch->open_cases = cases;
    dispatch->local = (uint32_t)load.operand;
    return true;
}

size_t dispatch_target(const Dispatch *dispatch, int64_t value) {
    size_t target = dispatch->targets.items[MIN((uint32_t)value, dispatch->targets.count - 1)];
    return target <= dispatch->loop + dispatch->open_cases ? target : 0;
}

void dispatch_note_end(Dispatch *dispatch, size_t depth) {
    if (depth == dispatch->loop)
        dispatch->loop = 0;
    else if (dispatch->loop && depth == dispatch->loop + dispatch->open_cases)
        dispatch->open_cases--;
}
