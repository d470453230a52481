#include "cli.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LARGE_INPUT = 256 * 1024 };

// Exact bytes for a pipe or a file; on a terminal, a guest's text stays text.
static void write_guest_bytes(FILE *to, const void *bytes, size_t size) {
    char *clean = to == stderr || isatty(fileno(to)) ? proctor_clean_text(bytes, size) : NULL;
    if (clean)
        print_text(to, clean);
    else if (to != stderr && size)
        fwrite(bytes, size, 1, to);
}

// A command's standard output is its output; any other export's is a log.
static void show_log(void *context, const char *level, const void *text, size_t size) {
    const Arguments *arguments = context;
    bool is_stream = strncmp(level, "std", 3) == 0;
    bool is_output = !strcmp(level, "stdout") &&
                     !strcmp(arguments->operands.items[arguments->operands.count - 1], "_start") &&
                     !arguments->json;
    if (!is_stream && !arguments->verbose && (!strcmp(level, "trace") || !strcmp(level, "debug")))
        return;
    if (!is_stream) fprintf(stderr, "%s: ", level);
    write_guest_bytes(is_output ? stdout : stderr, text, size);
    if (!is_stream) fputc('\n', stderr);
}

static bool configure(void *sandbox, const char *key, const void *value, size_t size,
                      proctor_error *error) {
    return proctor_sandbox_configure(sandbox, key, value, size, error);
}

static int show(const Arguments *arguments, proctor_sandbox *sandbox, const proctor_call *call) {
    proctor_error error;
    proctor_report *report = proctor_sandbox_report(sandbox, &error);
    if (!report) return complain_of(&error);
    if (!arguments->json) write_guest_bytes(stdout, call->output, call->output_size);
    if (!arguments->json && call->output_size && isatty(STDOUT_FILENO)) putchar('\n');
    FILE *to = arguments->json ? stdout : stderr;
    bool shown = print_text(
        to, proctor_report_render(report, arguments->json ? PROCTOR_JSON : text_format(to)));
    proctor_report_free(report);
    if (arguments->record && !proctor_sandbox_save(sandbox, arguments->record, &error))
        return complain_of(&error);
    return !shown ? EXIT_UNJUDGED : call->verdict ? EXIT_FAILED : EXIT_PASSED;
}

static int call_plugin(const Arguments *arguments, const proctor_plugin *plugin, const char *input,
                       size_t size) {
    int64_t memory = arguments->memory.value << 20;
    proctor_sandbox_options options = {
        .fs = arguments->fs.items,
        .fetch = arguments->fetch.items,
        .deny = arguments->deny.items,
        .arguments = arguments->arguments.items,
        .environment = arguments->environment.items,
        .deadline = arguments->deadline.given ? &arguments->deadline.value : NULL,
        .memory = arguments->memory.given ? &memory : NULL,
        .few_calls = size < LARGE_INPUT,
        .record = arguments->record,
        .log = show_log,
        .context = (void *)arguments,
    };
    proctor_error error;
    proctor_call call;
    proctor_sandbox *sandbox = proctor_sandbox_open(plugin, &options, &error);
    if (!sandbox) return complain_of(&error);
    const char *export = arguments->operands.items[arguments->operands.count - 1];
    int code = !each_setting(arguments->config, configure, sandbox) ? EXIT_UNJUDGED
               : proctor_sandbox_call(sandbox, export, input, size, &call, &error)
                   ? show(arguments, sandbox, &call)
                   : complain_of(&error);
    proctor_sandbox_free(sandbox);
    return code;
}

static int run(const Arguments *arguments) {
    if (arguments->input && arguments->input_file)
        return complain("give --input or --input-file, not both");
    if (arguments->operands.count < 2 && !arguments->manifest)
        return complain("usage: proctor call PLUGIN EXPORT; see proctor call --help");
    size_t size = arguments->input ? strlen(arguments->input) : 0;
    char *contents = arguments->input_file ? read_whole(arguments->input_file, &size) : NULL;
    if (arguments->input_file && !contents) return EXIT_UNJUDGED;
    const char *module = arguments->operands.count == 2 ? arguments->operands.items[0] : NULL;
    proctor_error error;
    proctor_plugin *plugin = arguments->manifest
                                 ? proctor_plugin_load_manifest(arguments->manifest, module, &error)
                                 : proctor_plugin_load(module, &error);
    int code = plugin ? call_plugin(arguments, plugin, contents ? contents : arguments->input, size)
                      : complain_of(&error);
    proctor_plugin_free(plugin);
    free(contents);
    return code;
}

static const Flag flags[] = {
    FLAG("input", FLAG_TEXT, input, "TEXT", "the call's input"),
    FLAG("input-file", FLAG_PATH, input_file, "F",
         "read the input from a file, or - for standard input"),
    FLAG("fs", FLAG_WORDS, fs, "RULE", "mount a folder: [rw:]HOST:GUEST (repeatable)"),
    FLAG("fetch", FLAG_WORDS, fetch, "RULE", "allow a host: [scheme://]host[:port] (repeatable)"),
    FLAG("deny", FLAG_WORDS, deny, "WHAT",
         "refuse fs, fetch, vars or config whatever the rules say (repeatable)"),
    CONFIG_FLAG,
    FLAG("manifest", FLAG_PATH, manifest, "F",
         "take modules and settings from an Extism manifest; PLUGIN may then be left out"),
    FLAG("record", FLAG_PATH, record, "F", "save the exchange as a scenario that replays offline"),
    FLAG("deadline", FLAG_DURATION, deadline, "D", "for work and waits together (default 30s)"),
    FLAG("memory", FLAG_COUNT, memory, "MIB", "the memory cap (default 256)"),
    FLAG("arg", FLAG_WORDS, arguments, "TEXT",
         "a WASI argument, starting with the program's name (repeatable)"),
    FLAG("env", FLAG_WORDS, environment, "K=V", "a WASI environment variable (repeatable)"),
    FLAG("verbose", FLAG_SWITCH, verbose, "", "show trace and debug logs too"),
    JSON_FLAG,
    {0},
};

const Command call_command = {
    "call", "PLUGIN EXPORT", "Call a plugin for real, under a policy", 1, 2, flags, run};
