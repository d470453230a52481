// The WebAssembly 2.0 binary format: its numbers, and reading and writing its integers.
#pragma once

#include "base/buffer.h"
#include "base/reader.h"

enum { WASM_PAGE = 65536, WASM_HEADER_SIZE = 8 };

typedef enum {
    SECTION_CUSTOM,
    SECTION_TYPE,
    SECTION_IMPORT,
    SECTION_FUNCTION,
    SECTION_TABLE,
    SECTION_MEMORY,
    SECTION_GLOBAL,
    SECTION_EXPORT,
    SECTION_START,
    SECTION_ELEMENT,
    SECTION_CODE,
    SECTION_DATA,
    SECTION_DATA_COUNT,
    SECTION_KINDS,
} SectionId;

enum { EXTERN_FUNCTION, EXTERN_TABLE, EXTERN_MEMORY, EXTERN_GLOBAL };

enum {
    TYPE_I32 = 0x7F,
    TYPE_I64 = 0x7E,
    TYPE_F32 = 0x7D,
    TYPE_F64 = 0x7C,
    TYPE_V128 = 0x7B,
    TYPE_FUNCTION = 0x60,
    TYPE_NONE = 0x40,
};

// A prefixed instruction is its prefix times 0x100 plus its number.
enum {
    OP_UNREACHABLE = 0x00,
    OP_BLOCK = 0x02,
    OP_LOOP,
    OP_IF,
    OP_ELSE,
    OP_END = 0x0B,
    OP_BR,
    OP_BR_IF,
    OP_BR_TABLE,
    OP_RETURN,
    OP_CALL,
    OP_CALL_INDIRECT,
    OP_DROP = 0x1A,
    OP_SELECT,
    OP_SELECT_TYPED,
    OP_LOCAL_GET = 0x20,
    OP_LOCAL_SET,
    OP_LOCAL_TEE,
    OP_GLOBAL_GET,
    OP_GLOBAL_SET,
    OP_TABLE_GET,
    OP_TABLE_SET,
    OP_I32_LOAD = 0x28,
    OP_I64_LOAD,
    OP_I32_LOAD8_U = 0x2D,
    OP_I32_STORE = 0x36,
    OP_I64_STORE,
    OP_I32_STORE8 = 0x3A,
    OP_I64_STORE32 = 0x3E,
    OP_MEMORY_SIZE,
    OP_MEMORY_GROW,
    OP_I32_CONST,
    OP_I64_CONST,
    OP_F32_CONST,
    OP_F64_CONST,
    OP_I32_EQZ,
    OP_I32_EQ,
    OP_I32_NE,
    OP_I32_LT_S,
    OP_I32_LT_U,
    OP_I32_GE_U = 0x4F,
    OP_I64_EQZ,
    OP_I64_EQ,
    OP_I64_NE,
    OP_I64_LT_S,
    OP_I64_LT_U,
    OP_I64_GT_U = 0x56,
    OP_I64_GE_U = 0x5A,
    OP_I32_ADD = 0x6A,
    OP_I32_SUB,
    OP_I32_MUL,
    OP_I32_DIV_S = 0x6D,
    OP_I32_REM_U = 0x70,
    OP_I32_AND,
    OP_I32_OR,
    OP_I32_XOR,
    OP_I32_SHL,
    OP_I64_ADD = 0x7C,
    OP_I64_SUB,
    OP_I64_MUL,
    OP_I64_DIV_S,
    OP_I64_REM_U = 0x82,
    OP_I64_OR = 0x84,
    OP_I64_SHL = 0x86,
    OP_I64_SHR_U = 0x88,
    OP_I32_WRAP = 0xA7,
    OP_I64_EXTEND_S = 0xAC,
    OP_I64_EXTEND_U,
    OP_I64_EXTEND32_S = 0xC4,
    OP_REF_NULL = 0xD0,
    OP_REF_IS_NULL,
    OP_REF_FUNC,
    OP_PREFIX_BULK = 0xFC,
    OP_PREFIX_SIMD,
    OP_MEMORY_INIT = 0xFC08,
    OP_DATA_DROP,
    OP_MEMORY_COPY,
    OP_MEMORY_FILL,
    OP_TABLE_INIT,
    OP_ELEM_DROP,
    OP_TABLE_COPY,
    OP_TABLE_GROW,
    OP_TABLE_SIZE,
    OP_TABLE_FILL,
};

typedef struct {
    uint32_t op;
    int64_t operand; // the first immediate, where that is an index or an integer constant
    Bytes bytes;     // the whole instruction
} Instruction;

// Fails the reader on anything outside WebAssembly 2.0.
Instruction read_any_instruction(Reader *reader);

// The same, with the commonest instructions decoded in line.
static inline Instruction read_instruction(Reader *reader) {
    if (reader->size - reader->at < 2) return read_any_instruction(reader);
    const uint8_t *at = reader->data + reader->at;
    bool indexed = (at[0] >= OP_LOCAL_GET && at[0] <= OP_GLOBAL_SET) || at[0] == OP_I32_CONST ||
                   at[0] == OP_I64_CONST;
    size_t size = at[0] >= OP_I32_EQZ && at[0] <= OP_I64_EXTEND32_S ? 1
                  : indexed && at[1] < 0x40                         ? 2
                                                                    : 0;
    if (!size) return read_any_instruction(reader);
    reader->at += size;
    return (Instruction){at[0], size == 2 ? at[1] : 0, {at, size}};
}

int64_t read_signed(Reader *reader);
uint32_t read_long_index(Reader *reader);

static inline uint32_t read_index(Reader *reader) {
    bool small = reader_more(reader) && reader->data[reader->at] < 0x80;
    return small ? read_u8(reader) : read_long_index(reader);
}

static inline Bytes read_name(Reader *reader) { return read_bytes(reader, read_index(reader)); }

// Writers. `write_ops` takes opcodes and one-byte immediates.
#define write_ops(out, ...)                                                                        \
    buffer_add(out, bytes_at((const uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__})))
void write_index(Buffer *out, uint64_t value);
void write_name(Buffer *out, Bytes name);
void write_indexed(Buffer *out, uint8_t op, uint32_t index);
void write_signed(Buffer *out, uint8_t op, int64_t value);
void write_access(Buffer *out, uint8_t op, uint32_t memory, uint32_t offset);

// Leaves room for a number below 2^34 that is not known yet, and says where.
size_t write_blank(Buffer *out);
void fill_blank(Buffer *out, size_t at, uint64_t value);

// Fills a blank with the size of all that follows it.
void fill_size(Buffer *out, size_t at);
