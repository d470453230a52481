// Printing, and the files that flags name.
#include "cli.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool progress_is_showing;

static void clear_progress(void) {
    if (progress_is_showing) fputs("\r\x1b[K", stderr);
    progress_is_showing = false;
}

static bool is_set(const char *name) {
    const char *value = getenv(name);
    return value && *value;
}

// GitHub's runner obeys commands in a step's output, and a guest's text could hold one.
static void put_fenced(FILE *to, const char *before, const char *text, const char *after) {
    char fence[17] = "";
    if (is_set("GITHUB_ACTIONS") && (strstr(text, "::") || strstr(text, "##[")))
        snprintf(fence, sizeof fence, "%08x%08x", arc4random(), arc4random());
    clear_progress();
    if (*fence) fprintf(to, "::stop-commands::%s\n", fence);
    fprintf(to, "%s%s%s", before, text, after);
    // The runner sees a command only at the start of a line.
    bool mid_line = *fence && !*after && text[strlen(text) - 1] != '\n';
    if (*fence) fprintf(to, "%s::%s::\n", mid_line ? "\n" : "", fence);
}

// A fence would spoil JSON. There a line cannot start a command, but the runner's older "##[" form
// counts anywhere, so a string spells it another way.
static void put_json(FILE *to, const char *text) {
    clear_progress();
    for (const char *at; (at = strstr(text, "##[")); text = at + 2)
        fprintf(to, "%.*s#\\u0023", (int)(at - text), text);
    fputs(text, to);
}

int complain(const char *format, ...) {
    va_list arguments;
    char *text;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    char *clean = size < 0 ? NULL : proctor_clean_text(text, (size_t)size);
    put_fenced(stderr, "proctor: ", clean ? clean : "out of memory", "\n");
    if (size >= 0) free(text);
    free(clean);
    return EXIT_UNJUDGED;
}

int complain_of(const proctor_error *error) { return complain("%s", error->message); }

static bool is_terminal(FILE *stream) {
    const char *terminal = getenv("TERM");
    return isatty(fileno(stream)) && !(terminal && strcmp(terminal, "dumb") == 0);
}

proctor_format text_format(FILE *stream) {
    return is_terminal(stream) && !is_set("NO_COLOR") ? PROCTOR_ANSI : PROCTOR_TEXT;
}

bool print_text(FILE *to, char *text) {
    if (!text) return complain("out of memory"), false;
    // Standard error carries a plugin's raw logs, which may only look like JSON.
    if (is_set("GITHUB_ACTIONS") && *text == '{' && to == stdout)
        put_json(to, text);
    else
        put_fenced(to, "", text, "");
    fflush(to);
    free(text);
    return true;
}

// These are the commands that the runner is meant to obey.
static bool print_annotations(FILE *to, const proctor_results *results) {
    char *text = proctor_results_render(results, PROCTOR_GITHUB);
    if (!text) return complain("out of memory"), false;
    fputs(text, to);
    fflush(to);
    free(text);
    return true;
}

bool save_text(const char *path, char *text) {
    proctor_error error = {"out of memory"};
    bool saved = text && proctor_write_file(path, text, &error);
    if (!saved) complain_of(&error);
    free(text);
    return saved;
}

static void show_progress(void *context, const char *line) {
    struct winsize size = {.ws_col = 80};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    fprintf(stderr, "\r\x1b[K%.*s", size.ws_col ? size.ws_col - 1 : 79, line);
    progress_is_showing = true;
}

static void show_report(void *context, const proctor_report *report) {
    const Arguments *arguments = context;
    if (proctor_report_error(report))
        complain("%s", proctor_report_error(report));
    else if (!arguments->json)
        print_text(stdout, proctor_report_render(report, text_format(stdout)));
}

proctor_observer terminal_observer(const Arguments *arguments) {
    return (proctor_observer){show_report, is_terminal(stderr) ? show_progress : NULL,
                              (void *)arguments};
}

int show_results(const Arguments *arguments, const proctor_results *results,
                 const proctor_error *error) {
    if (!results) return complain_of(error);
    bool done =
        print_text(stdout, proctor_results_render(results, arguments->json ? PROCTOR_JSON
                                                                           : text_format(stdout)));
    if (is_set("GITHUB_ACTIONS"))
        done &= print_annotations(arguments->json ? stderr : stdout, results);
    if (arguments->junit)
        done &= save_text(arguments->junit, proctor_results_render(results, PROCTOR_JUNIT));
    if (arguments->html)
        done &= save_text(arguments->html, proctor_results_render(results, PROCTOR_HTML));
    return done ? proctor_results_exit_code(results) : EXIT_UNJUDGED;
}

int conclude(const Arguments *arguments, proctor_results *results, const proctor_error *error) {
    int code = show_results(arguments, results, error);
    proctor_results_free(results);
    return code;
}
