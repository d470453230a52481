// What the C tests share: cmocka, and short ways to load a guest and read a report.
#pragma once

#include "base/text.h"
#include "proctor/proctor.h"

#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>

// Both cmocka and Proctor have a `fail`. This one is cmocka's.
#undef fail
#include <cmocka.h>

// cmocka would put its own handlers in the place of those with which Wasmtime catches traps.
// NOLINTNEXTLINE(misc-definitions-in-headers, readability-inconsistent-*): each program is one file
__attribute__((visibility("default"))) sighandler_t signal(int number, sighandler_t handler) {
    return SIG_DFL;
}

#define TEST(name) static void name(void **state)

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part)) fail_msg("\"%s\" is not in: %s", part, text);                     \
    } while (0)

// The call, which must be given `&error`, returns false or null and says why.
#define assert_refused(call, part)                                                                 \
    do {                                                                                           \
        proctor_error error = {""};                                                                \
        assert_false(call);                                                                        \
        assert_contains(error.message, part);                                                      \
    } while (0)

#define STEPS(...)                                                                                 \
    (const proctor_step[]){__VA_ARGS__},                                                           \
        sizeof((proctor_step[]){__VA_ARGS__}) / sizeof(proctor_step)

static inline proctor_game *load_guest(const char *name) {
    proctor_error error;
    char *path = format_text(GUESTS "%s.wasm", name);
    proctor_game *game = proctor_game_load(path, &error);
    free(path);
    if (!game) fail_msg("%s", error.message);
    return game;
}

static inline proctor_script *script_of(const proctor_step *steps, size_t count) {
    proctor_script *script = proctor_script_new(NULL);
    assert_non_null(script);
    for (size_t i = 0; i < count; i++) assert_true(proctor_script_add(script, steps[i], NULL));
    return script;
}

static inline void take_steps(proctor_room *room, const proctor_step *steps, size_t count) {
    for (size_t i = 0; i < count; i++) assert_true(proctor_room_step(room, steps[i], NULL, NULL));
}

static inline proctor_verdict verdict_named(const proctor_report *report, const char *name) {
    proctor_verdict verdict = {0};
    for (size_t i = 0; proctor_report_verdict(report, i, &verdict); i++)
        if (strcmp(verdict.name, name) == 0) return verdict;
    fail_msg("the report has no verdict \"%s\"", name);
    return verdict;
}

// Frees the text.
static inline void assert_shows(char *text, const char *part) {
    assert_contains(text ? text : "(no screen)", part);
    free(text);
}
