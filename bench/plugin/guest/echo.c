// A plugin that outputs its input. Like one built with a PDK, it moves the bytes into its own
// memory and out again, eight at a time.
#include <stdint.h>

#define ENV(name) __attribute__((import_module("extism:host/env"), import_name(name)))

ENV("alloc") uint64_t env_alloc(uint64_t size);
ENV("input_length") uint64_t env_input_length(void);
ENV("input_load_u8") uint32_t env_input_load_u8(uint64_t at);
ENV("input_load_u64") uint64_t env_input_load_u64(uint64_t at);
ENV("store_u8") void env_store_u8(uint64_t at, uint32_t value);
ENV("store_u64") void env_store_u64(uint64_t at, uint64_t value);
ENV("output_set") void env_output_set(uint64_t block, uint64_t size);

static uint64_t words[(4 << 20) / 8];

__attribute__((export_name("echo"))) int echo(void) {
    uint64_t size = env_input_length();
    if (size > sizeof words) return 1;
    uint8_t *bytes = (uint8_t *)words;
    for (uint64_t i = 0; i < size / 8; i++) words[i] = env_input_load_u64(i * 8);
    for (uint64_t at = size / 8 * 8; at < size; at++) bytes[at] = (uint8_t)env_input_load_u8(at);

    uint64_t block = env_alloc(size);
    for (uint64_t i = 0; i < size / 8; i++) env_store_u64(block + i * 8, words[i]);
    for (uint64_t at = size / 8 * 8; at < size; at++) env_store_u8(block + at, bytes[at]);
    env_output_set(block, size);
    return 0;
}
