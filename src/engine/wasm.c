#include "engine/wasm.h"

enum { BLANK_SIZE = 5, EXPLICIT_MEMORY = 0x40 };

uint32_t read_long_index(Reader *reader) {
    uint32_t value = 0;
    for (unsigned shift = 0; shift < 35; shift += 7) {
        uint8_t byte = read_u8(reader);
        value |= (uint32_t)((uint64_t)(byte & 0x7F) << shift);
        if (byte < 0x80) return value;
    }
    reader_fail(reader);
    return 0;
}

int64_t read_signed(Reader *reader) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = read_u8(reader);
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte >= 0x80) continue;
        if (byte & 0x40 && shift < 57) value |= UINT64_MAX << (shift + 7);
        return (int64_t)value;
    }
    reader_fail(reader);
    return 0;
}

// The engine has several memories for Proctor's own sake; a guest may not name one.
static void skip_access(Reader *reader) {
    if (read_index(reader) >= EXPLICIT_MEMORY) reader_fail(reader);
    read_index(reader);
}

static void skip_memory(Reader *reader) {
    if (read_u8(reader) != 0) reader_fail(reader);
}

static uint32_t read_bulk(Reader *reader) {
    uint32_t number = read_index(reader), op = OP_PREFIX_BULK << 8 | number;
    if (number > (OP_TABLE_FILL & 0xFF)) reader_fail(reader);
    if (op >= OP_MEMORY_INIT && op != OP_MEMORY_COPY && op != OP_MEMORY_FILL) read_index(reader);
    if (op == OP_TABLE_INIT || op == OP_TABLE_COPY) read_index(reader);
    if (op == OP_MEMORY_INIT || op == OP_MEMORY_COPY || op == OP_MEMORY_FILL) skip_memory(reader);
    if (op == OP_MEMORY_COPY) skip_memory(reader);
    return op;
}

static uint32_t read_simd(Reader *reader) {
    uint32_t number = read_index(reader);
    if (number > 0xFF) reader_fail(reader);
    if (number <= 0x0B || (number >= 0x54 && number <= 0x5D)) skip_access(reader);
    if (number == 0x0C || number == 0x0D) read_bytes(reader, 16);
    bool has_lane = (number >= 0x15 && number <= 0x22) || (number >= 0x54 && number <= 0x5B);
    if (has_lane) read_u8(reader);
    return OP_PREFIX_SIMD << 8 | number;
}

static bool has_no_immediate(uint32_t op) {
    return (op >= OP_I32_EQZ && op <= OP_I64_EXTEND32_S) || op < OP_BLOCK || op == OP_ELSE ||
           op == OP_END || op == OP_RETURN || op == OP_DROP || op == OP_SELECT ||
           op == OP_REF_IS_NULL;
}

Instruction read_any_instruction(Reader *reader) {
    size_t start = reader->at;
    uint32_t op = read_u8(reader);
    int64_t operand = 0;
    switch (op) {
    case OP_BLOCK:
    case OP_LOOP:
    case OP_IF:
    case OP_I32_CONST:
    case OP_I64_CONST:
    case OP_REF_NULL: operand = read_signed(reader); break;
    case OP_BR:
    case OP_BR_IF:
    case OP_CALL:
    case OP_LOCAL_GET:
    case OP_LOCAL_SET:
    case OP_LOCAL_TEE:
    case OP_GLOBAL_GET:
    case OP_GLOBAL_SET:
    case OP_TABLE_GET:
    case OP_TABLE_SET:
    case OP_REF_FUNC: operand = read_index(reader); break;
    case OP_BR_TABLE:
        operand = read_index(reader);
        for (int64_t i = 0; i <= operand && !reader->failed; i++) read_index(reader);
        break;
    case OP_CALL_INDIRECT: operand = read_index(reader), read_index(reader); break;
    case OP_SELECT_TYPED: read_name(reader); break;
    case OP_MEMORY_SIZE:
    case OP_MEMORY_GROW: skip_memory(reader); break;
    case OP_F32_CONST: read_bytes(reader, 4); break;
    case OP_F64_CONST: read_bytes(reader, 8); break;
    case OP_PREFIX_BULK: op = read_bulk(reader); break;
    case OP_PREFIX_SIMD: op = read_simd(reader); break;
    default:
        if (op >= OP_I32_LOAD && op <= OP_I64_STORE32)
            skip_access(reader);
        else if (!has_no_immediate(op))
            reader_fail(reader);
    }
    return (Instruction){op, operand, reader_since(reader, start)};
}

void write_index(Buffer *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7) buffer_byte(out, (uint8_t)(value | 0x80));
    buffer_byte(out, (uint8_t)value);
}

void write_name(Buffer *out, Bytes name) {
    write_index(out, name.size);
    buffer_add(out, name);
}

void write_indexed(Buffer *out, uint8_t op, uint32_t index) {
    buffer_byte(out, op);
    write_index(out, index);
}

void write_signed(Buffer *out, uint8_t op, int64_t value) {
    buffer_byte(out, op);
    for (; value < -0x40 || value >= 0x40; value >>= 7) buffer_byte(out, (uint8_t)(value | 0x80));
    buffer_byte(out, (uint8_t)(value & 0x7F));
}

void write_access(Buffer *out, uint8_t op, uint32_t memory, uint32_t offset) {
    write_ops(out, op, EXPLICIT_MEMORY);
    write_index(out, memory);
    write_index(out, offset);
}

size_t write_blank(Buffer *out) {
    size_t at = out->size;
    buffer_extend(out, BLANK_SIZE);
    return at;
}

void fill_blank(Buffer *out, size_t at, uint64_t value) {
    for (size_t i = 0; i < BLANK_SIZE && !out->failed; i++, value >>= 7)
        out->data[at + i] = (uint8_t)((value & 0x7F) | (i + 1 < BLANK_SIZE ? 0x80 : 0));
}

void fill_size(Buffer *out, size_t at) { fill_blank(out, at, out->size - at - BLANK_SIZE); }
