// Prints how many times a second the C API can call a plugin's export. extism-go/main.go measures
// Extism's Go SDK in the same way.
#include <proctor/proctor.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

// The best round is the one that the rest of the machine disturbed least.
enum { ROUNDS = 5 };
#define ROUND_SECONDS 0.2

typedef struct {
    proctor_sandbox *sandbox;
    const char *export;
    char *input;
    size_t size;
} Subject;

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static bool call_once(const Subject *subject, proctor_error *error) {
    proctor_call call;
    if (!proctor_sandbox_call(subject->sandbox, subject->export, subject->input, subject->size,
                              &call, error))
        return false;
    if (call.verdict) snprintf(error->message, sizeof error->message, "%s", call.error);
    return !call.verdict;
}

// Batches double, so that reading the clock costs next to nothing.
static bool print_best_rate(const Subject *subject, proctor_error *error) {
    double best = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double began = seconds(), elapsed = 0;
        long calls = 0;
        while (elapsed < ROUND_SECONDS) {
            for (long target = 2 * calls + 1; calls < target; calls++)
                if (!call_once(subject, error)) return false;
            elapsed = seconds() - began;
        }
        if ((double)calls / elapsed > best) best = (double)calls / elapsed;
    }
    printf("%.1f\n", best);
    return true;
}

int main(int argc, char **argv) {
    char *end = NULL;
    size_t size = argc == 4 ? strtoul(argv[3], &end, 10) : 0;
    if (!end || *end || end == argv[3] || size > INT32_MAX) {
        fprintf(stderr, "usage: %s PLUGIN EXPORT BYTES\n", argv[0]);
        return 2;
    }
    proctor_error error = {"out of memory"};
    proctor_plugin *plugin = proctor_plugin_load(argv[1], &error);
    Subject subject = {plugin ? proctor_sandbox_open(plugin, NULL, &error) : NULL, argv[2],
                       malloc(size + 1), size};
    for (size_t at = 0; subject.input && at < size; at++) subject.input[at] = (char)('a' + at % 26);
    bool measured = subject.sandbox && subject.input && print_best_rate(&subject, &error);
    if (!measured) fprintf(stderr, "%s\n", error.message);
    free(subject.input);
    proctor_sandbox_free(subject.sandbox);
    proctor_plugin_free(plugin);
    return measured ? 0 : 1;
}
