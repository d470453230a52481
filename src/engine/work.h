// What things cost the arcade, in picoseconds. docs/work.md says how these were measured.

#pragma once

#include <stdint.h>

enum {
    PICOSECONDS_PER_NANOSECOND = 1000,

    WORK_INSTRUCTION = 120,
    WORK_DIVISION = 2000,
    WORK_CALL = 1500,
    WORK_LOOP_TURN = 25000, // the arcade leaves wasm at every loop head to look at its kill switch
    WORK_BULK_OPERATION = 3000,
    WORK_BULK_BYTE = 20,
    WORK_TABLE_ELEMENT = 500,
    WORK_NEW_PAGE = 40000000,

    WORK_HOST_CALL = 45000,     // one that the host answers itself, as it does store_u64
    WORK_KERNEL_CALL = 1500000, // one that the host passes on to the kernel's own wasm module
    WORK_KERNEL_BLOCK = WORK_LOOP_TURN, // the kernel finds a block by walking past the earlier ones
    WORK_HOST_BYTE = 250,
    WORK_ENTROPY_BYTE = 550,
    WORK_STORE_CALL = 1000000,
    WORK_FILE_CALL = 5000000,
    WORK_FRAME = 60000000,
};

// Each call clears its function's locals. Real functions have far fewer than this, and pay nothing.
enum { FREE_LOCALS = 4096 };

// The call stack is counted too, so that every compiler overflows at the same depth.
enum { STACK_LIMIT = 3 << 20, STACK_FRAME = 48, STACK_LOCAL = 8 };

enum { TABLE_LIMIT = 1 << 20 };
