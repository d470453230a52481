// What the libFuzzer targets share. Besides surviving its input, each checks a property of it.
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>

#define require(holds) ((holds) ? (void)0 : property_broken(__FILE__, __LINE__, #holds))

_Noreturn static inline void property_broken(const char *file, int line, const char *property) {
    fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, property);
    abort();
}

// Whatever a parser was given, what it says must be safe for a terminal.
static inline void require_showable(const char *text) {
    require(text && *text && text_is_utf8(bytes_of(text)));
    for (Bytes rest = bytes_of(text); rest.size;) {
        uint32_t rune = text_next_rune(&rest);
        require(!rune_is_control(rune) || rune == '\n' || rune == '\t');
    }
}

// Loaded once, and kept until the process ends.
static inline const proctor_game *relay_game(void) {
    static proctor_game *game;
    if (!game) game = proctor_game_load(GUESTS "relay.wasm", NULL);
    require(game);
    return game;
}

// Frees the report.
static inline void require_renders(proctor_report *report) {
    require(report);
    for (proctor_format format = PROCTOR_TEXT; format <= PROCTOR_JSON; format += PROCTOR_JSON) {
        char *text = proctor_report_render(report, format);
        require_showable(text);
        free(text);
    }
    proctor_report_free(report);
}

#define FUZZ(input)                                                                                \
    static void fuzz(Bytes);                                                                       \
    int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {                                 \
        fuzz(bytes_at(data, size));                                                                \
        return 0;                                                                                  \
    }                                                                                              \
    static void fuzz(Bytes input) // NOLINT(bugprone-macro-parentheses): it names a parameter
