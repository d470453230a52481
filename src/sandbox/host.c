#include "sandbox/host.h"

#include "engine/work.h"

#include <stdio.h>

// The arcade's limits on logs, with its second of real time read from the room's clock.
enum { LOG_WRITE_LIMIT = 4096, LOG_WINDOW_LIMIT = 32768, LOG_TAIL = 4096 };

void sandbox_stop(Sandbox *sandbox, Ending ending, const char *format, ...) {
    if (sandbox->stopping) return;
    char raw[sizeof sandbox->outcome.reason];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    text_clean_into(sandbox->outcome.reason, sizeof raw, bytes_of(raw));
    sandbox->outcome.ending = ending;
    sandbox->stopping = true;
}

bool sandbox_require_memory(Sandbox *sandbox, bool allocated) {
    if (allocated) return true;
    sandbox->out_of_memory = true;
    sandbox_stop(sandbox, ENDING_FAULTED, "Proctor ran out of memory");
    return false;
}

int64_t sandbox_time_left(Sandbox *sandbox) {
    int64_t budget = instance_budget(sandbox->instance) - sandbox->unpaid;
    return MAX(budget, 0) / PICOSECONDS_PER_NANOSECOND;
}

bool sandbox_wait(Sandbox *sandbox, int64_t duration, Ending ending, const char *what) {
    int64_t left = sandbox_time_left(sandbox), spent = MIN(duration, left);
    sandbox->outcome.waited += spent;
    sandbox_charge(sandbox, spent * PICOSECONDS_PER_NANOSECOND);
    if (sandbox->setup.clock == CLOCK_VIRTUAL) sandbox->now = saturating_add(sandbox->now, spent);
    sandbox->clock_reads = 0;
    if (duration < left) return true;
    sandbox_stop(sandbox, ending, "still waiting for %s after %s", what,
                 duration_label(sandbox->outcome.limit).text);
    return false;
}

void sandbox_deny(Sandbox *sandbox, Capability capability, Bytes asked, const char *rule) {
    const char *name = capability_names[capability];
    Label lifted = label_printf("no \"deny: %s\"", name);
    sandbox->denials++;
    emit(
        &sandbox->setup.listener,
        (Event){EVENT_DENIED, NO_SEAT, .name = name, .key = asked,
                .value = bytes_of(sandbox->setup.policy->denied[capability] ? lifted.text : rule)});
}

// The tail ignores the rate limit: a panic's message matters most after a flood.
static void keep_tail(GuestLog *log, Bytes text, bool is_line) {
    Buffer *tail = &log->tail;
    buffer_keep_tail(tail, LOG_TAIL);
    if (is_line && tail->size && tail->data[tail->size - 1] != '\n') buffer_byte(tail, '\n');
    buffer_add(tail, text);
    if (is_line) buffer_byte(tail, '\n');
}

void sandbox_log(Sandbox *sandbox, const char *level, Bytes text, bool is_line) {
    GuestLog *log = &sandbox->log;
    bool limited = sandbox->setup.clock != CLOCK_REAL;
    keep_tail(log, bytes_first(text, LOG_WRITE_LIMIT), is_line);
    if (!sandbox_require_memory(sandbox, !log->tail.failed)) return;
    if (limited) text = bytes_first(text, LOG_WRITE_LIMIT);
    if (sandbox->now >= saturating_add(log->window_start, SECOND)) {
        log->window_start = sandbox->now;
        log->window_bytes = 0;
    }
    log->window_bytes += MAX(text.size, 1);
    if (!limited || log->window_bytes <= LOG_WINDOW_LIMIT)
        emit(&sandbox->setup.listener,
             (Event){EVENT_LOG, NO_SEAT, is_line, .name = level, .value = text});
}

uint8_t *sandbox_memory(Sandbox *sandbox, uint64_t address, uint64_t size) {
    Span memory = instance_memory(sandbox->instance, MEMORY_GUEST);
    return address <= memory.size && size <= memory.size - address ? memory.data + address : NULL;
}

const HostEntry *host_entry_named(const HostEntry *entries, Bytes name) {
    for (; entries->name; entries++)
        if (bytes_are(name, entries->name)) return entries;
    return NULL;
}
