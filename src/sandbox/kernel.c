#include "sandbox/kernel.h"

#include "engine/work.h"
#include "sandbox/host.h"

enum { BLOCK_HEADER = 12, SMALLEST_SPLIT = 128 };

static ArenaHeader *header_of(const Sandbox *sandbox) {
    return (ArenaHeader *)sandbox->kernel.arena.data;
}

void kernel_reset(Sandbox *sandbox) {
    Kernel *kernel = &sandbox->kernel;
    kernel->arena = instance_memory(sandbox->instance, MEMORY_ARENA);
    memset(kernel->arena.data, 0, MIN(MAX(kernel->position, ARENA_START), kernel->arena.size));
    kernel->position = ARENA_START;
    kernel->blocks.count = kernel->output_offset = kernel->output_length = kernel->error = 0;
}

static void charge_walk(Sandbox *sandbox, size_t blocks) {
    sandbox_charge(sandbox, WORK_KERNEL_CALL + (int64_t)blocks * WORK_KERNEL_BLOCK);
}

static bool block_precedes(const void *block, const void *offset) {
    return ((const Block *)block)->offset < *(const uint64_t *)offset;
}

static Block *find_block(Sandbox *sandbox, uint64_t offset) {
    Kernel *kernel = &sandbox->kernel;
    size_t place = vector_place(&kernel->blocks, &offset, block_precedes);
    charge_walk(sandbox, place);
    Block *block = place < kernel->blocks.count ? &kernel->blocks.items[place] : NULL;
    return block && block->offset == offset && block->active ? block : NULL;
}

static uint64_t reuse_block(Sandbox *sandbox, uint32_t size) {
    Kernel *kernel = &sandbox->kernel;
    size_t at = 0;
    while (at < kernel->blocks.count &&
           (kernel->blocks.items[at].active || kernel->blocks.items[at].size < size))
        at++;
    sandbox_charge(sandbox, (int64_t)at * WORK_KERNEL_BLOCK +
                                (int64_t)kernel->blocks.count * WORK_HOST_BYTE);
    if (at == kernel->blocks.count) return 0;
    if (kernel->blocks.items[at].size - size >= SMALLEST_SPLIT) {
        if (!sandbox_require_memory(sandbox, vector_open(&kernel->blocks, at))) return 0;
        Block *rest = &kernel->blocks.items[at++];
        rest->size -= size + BLOCK_HEADER;
        rest[1] = (Block){.offset = rest->offset + rest->size + BLOCK_HEADER, .size = size};
    }
    kernel->blocks.items[at].used = size;
    kernel->blocks.items[at].active = true;
    return kernel->blocks.items[at].offset;
}

static bool reach(Sandbox *sandbox, size_t end) {
    Kernel *kernel = &sandbox->kernel;
    if (end > kernel->arena.size) {
        if (!instance_grow_to(sandbox->instance, MEMORY_ARENA, end)) return false;
        kernel->arena = instance_memory(sandbox->instance, MEMORY_ARENA);
    }
    kernel->capacity = MAX(kernel->capacity, (end + WASM_PAGE - 1) / WASM_PAGE * WASM_PAGE);
    return true;
}

// Like the real kernel, this reuses a freed block only when the pages in hand are full. Guests
// rely on that: they free a block that their output still points to.
uint64_t kernel_alloc(Sandbox *sandbox, uint64_t size) {
    Kernel *kernel = &sandbox->kernel;
    charge_walk(sandbox, 0);
    if (size == 0) return 0;
    bool possible = size < MIN(sandbox->setup.memory_limit, UINT32_MAX / 2);
    size_t offset = kernel->position + BLOCK_HEADER, end = offset + size;
    uint64_t reused = possible && end > kernel->capacity ? reuse_block(sandbox, (uint32_t)size) : 0;
    if (reused) return reused;
    if (!possible || end > UINT32_MAX || !reach(sandbox, end)) {
        sandbox->outcome.memory_refused = true;
        return 0;
    }
    Block block = {(uint32_t)offset, (uint32_t)size, (uint32_t)size, true};
    if (!sandbox_require_memory(sandbox, vector_push(&kernel->blocks, block))) return 0;
    sandbox_charge(sandbox, (int64_t)size * WORK_BULK_BYTE);
    kernel->position = end;
    return offset;
}

uint64_t kernel_write(Sandbox *sandbox, Bytes bytes) {
    uint64_t offset = kernel_alloc(sandbox, bytes.size);
    if (offset) bytes_copy(sandbox->kernel.arena.data + offset, bytes);
    return offset;
}

void kernel_free(Sandbox *sandbox, uint64_t offset) {
    Block *block = find_block(sandbox, offset);
    if (!block) return;
    block->active = false;
    if (offset == header_of(sandbox)->input_offset) header_of(sandbox)->input_length = 0;
}

static uint64_t length_of(Sandbox *sandbox, uint64_t offset) {
    const Block *block = find_block(sandbox, offset);
    return block ? block->used : 0;
}

Bytes kernel_read(Sandbox *sandbox, uint64_t offset) {
    uint64_t size = length_of(sandbox, offset);
    sandbox_charge(sandbox, (int64_t)size * WORK_HOST_BYTE);
    return size ? bytes_at(sandbox->kernel.arena.data + offset, size) : (Bytes){0};
}

bool kernel_set_input(Sandbox *sandbox, Bytes input) {
    uint64_t offset = kernel_write(sandbox, input);
    *header_of(sandbox) = (ArenaHeader){offset, offset ? input.size : 0};
    return offset || !input.size;
}

Bytes kernel_output(const Sandbox *sandbox) {
    const Kernel *kernel = &sandbox->kernel;
    return bytes_at(kernel->arena.data + kernel->output_offset, kernel->output_length);
}

static bool in_arena(const Sandbox *sandbox, uint64_t offset, uint64_t size) {
    size_t end = MIN(sandbox->kernel.capacity, sandbox->kernel.arena.size);
    return offset >= ARENA_START && offset < end && size <= end - offset;
}

static HOST_CALL(call_alloc) { return kernel_alloc(sandbox, arguments[0]); }
static HOST_CALL(call_free) { return kernel_free(sandbox, arguments[0]), 0; }
static HOST_CALL(call_length) { return length_of(sandbox, arguments[0]); }
static HOST_CALL(call_reset) { return kernel_reset(sandbox), 0; }
static HOST_CALL(input_offset) { return header_of(sandbox)->input_offset; }
static HOST_CALL(input_length) { return header_of(sandbox)->input_length; }
static HOST_CALL(output_offset) { return sandbox->kernel.output_offset; }
static HOST_CALL(output_length) { return sandbox->kernel.output_length; }
static HOST_CALL(error_get) { return sandbox->kernel.error; }
static HOST_CALL(memory_bytes) { return sandbox->kernel.capacity - ARENA_START; }

static HOST_CALL(input_set) {
    if (in_arena(sandbox, arguments[0], arguments[1]))
        *header_of(sandbox) = (ArenaHeader){arguments[0], arguments[1]};
    return 0;
}

static HOST_CALL(output_set) {
    if (!in_arena(sandbox, arguments[0], arguments[1])) return 0;
    sandbox->kernel.output_offset = arguments[0];
    sandbox->kernel.output_length = arguments[1];
    return 0;
}

static HOST_CALL(error_set) {
    if (!arguments[0] || in_arena(sandbox, arguments[0], 0)) sandbox->kernel.error = arguments[0];
    return 0;
}

// The six loads and stores are in engine/helpers.c.
const HostEntry kernel_entries[] = {
    {"alloc", "I:I", 0, call_alloc},
    {"free", "I:", 0, call_free},
    {"length", "I:I", 0, call_length},
    {"length_unsafe", "I:I", 0, call_length},
    {"reset", ":", WORK_KERNEL_CALL, call_reset},
    {"input_set", "II:", WORK_KERNEL_CALL, input_set},
    {"input_offset", ":I", WORK_KERNEL_CALL, input_offset},
    {"input_length", ":I", WORK_KERNEL_CALL, input_length},
    {"output_set", "II:", WORK_KERNEL_CALL, output_set},
    {"output_offset", ":I", WORK_KERNEL_CALL, output_offset},
    {"output_length", ":I", WORK_KERNEL_CALL, output_length},
    {"error_set", "I:", WORK_KERNEL_CALL, error_set},
    {"error_get", ":I", WORK_KERNEL_CALL, error_get},
    {"memory_bytes", ":I", WORK_KERNEL_CALL, memory_bytes},
    {0},
};
