#include "cli.h"

static int run(const Arguments *arguments) {
    proctor_conform_options options = {
        .known = arguments->known  ? arguments->known
                 : arguments->host ? "."
                                   : NULL,
        .base = arguments->base,
        .timeout = arguments->deadline.given ? &arguments->deadline.value : NULL,
        .observer = terminal_observer(arguments)};
    proctor_error error;
    return conclude(arguments, proctor_conform_command(arguments->host, &options, &error), &error);
}

static const Flag flags[] = {
    FLAG("host", FLAG_PATH, host, "COMMAND",
         "a program that speaks the host protocol (default: Proctor's own sandbox)"),
    FLAG("known", FLAG_PATH, known, "DIR",
         "the folder that holds known-divergent/ (default with --host: .)"),
    BASE_FLAG,
    FLAG("timeout", FLAG_DURATION, deadline, "D",
         "how long the host may take to answer (default 10s)"),
    JSON_FLAG,
    JUNIT_FLAG,
    HTML_FLAG,
    {0},
};

const Command conform_command = {"conform", "", "Judge a sandbox host", 0, 0, flags, run};
