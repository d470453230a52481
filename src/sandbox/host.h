// What host functions use. A function that stops the call still returns, and its result is ignored.
#pragma once

#include "base/duration.h"
#include "sandbox/sandbox.h"

extern const HostEntry kernel_entries[], environment_entries[], http_entries[];
extern const HostEntry wasi_entries[], wasi_descriptor_entries[], wasi_path_entries[];

// Ends the call. The first reason given stands.
PRINTF_LIKE(3) void sandbox_stop(Sandbox *sandbox, Ending ending, const char *format, ...);

// Passes on whether an allocation worked, and ends the call if not.
bool sandbox_require_memory(Sandbox *sandbox, bool allocated);

static inline void sandbox_charge(Sandbox *sandbox, int64_t work) { sandbox->unpaid += work; }

// How much of the call's limit remains, in nanoseconds.
int64_t sandbox_time_left(Sandbox *sandbox);

// Spends time waiting for `what`. If the limit comes first, the call ends there, as `ending`, and
// this returns false.
bool sandbox_wait(Sandbox *sandbox, int64_t duration, Ending ending, const char *what);

// Counts a refusal, and names the rule that would have allowed it.
void sandbox_deny(Sandbox *sandbox, Capability capability, Bytes asked, const char *rule);

// `is_line` for a whole message, as opposed to a piece of a stream.
void sandbox_log(Sandbox *sandbox, const char *level, Bytes text, bool is_line);

// Lends part of linear memory; null if it is out of bounds.
uint8_t *sandbox_memory(Sandbox *sandbox, uint64_t address, uint64_t size);

// Null-terminated; null if there is none.
const HostEntry *host_entry_named(const HostEntry *entries, Bytes name);
