// Set-up failures. Each function returns false, so that a caller can return its result.
#pragma once

#include "base/bytes.h"
#include "proctor/proctor.h"

typedef proctor_error Error;

// `error` may be null. The message is made safe for a terminal.
PRINTF_LIKE(2) void error_write(Error *error, const char *format, ...);
static inline bool error_result(void) { return false; }
#define fail(...) (error_write(__VA_ARGS__), error_result())

static inline bool fail_memory(Error *error) { return fail(error, "out of memory"); }

// "PATH: " and errno's text.
static inline bool fail_errno(Error *error, const char *path) {
    return fail(error, "%s: %m", path);
}

// Puts "PLACE: " before the message already there.
static inline bool fail_in(Error *error, const char *place) {
    return fail(error, "%s: %s", place, error ? error->message : "");
}
