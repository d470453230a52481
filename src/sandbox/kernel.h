// The Extism kernel's allocator. Blocks live in the arena, where the guest can write anything, so
// the list of them lives here.
#pragma once

#include "base/vector.h"
#include "engine/instance.h"

typedef struct Sandbox Sandbox;

typedef struct {
    uint32_t offset, size, used;
    bool active;
} Block;

typedef struct {
    VECTOR(Block) blocks; // by offset
    Span arena;
    size_t position, capacity; // the end of the last block, and of the pages taken so far
    uint64_t output_offset, output_length, error;
} Kernel;

// Forgets every block, as happens before each call.
void kernel_reset(Sandbox *sandbox);

// 0 for an empty block, or when the arena is full.
uint64_t kernel_alloc(Sandbox *sandbox, uint64_t size);
uint64_t kernel_write(Sandbox *sandbox, Bytes bytes);

// Freeing twice, or what is not a block, is harmless.
void kernel_free(Sandbox *sandbox, uint64_t offset);

// Lends a block's bytes; empty if `offset` is not one.
Bytes kernel_read(Sandbox *sandbox, uint64_t offset);

bool kernel_set_input(Sandbox *sandbox, Bytes input);
Bytes kernel_output(const Sandbox *sandbox);
