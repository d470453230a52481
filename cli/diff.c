#include "cli.h"

static int run(const Arguments *arguments) {
    const char *const *paths = arguments->operands.items;
    proctor_error error;
    proctor_results *results = proctor_diff(paths[0], paths[1], paths[2], arguments->html, &error);
    proctor_observer observer = terminal_observer(arguments);
    if (results) observer.finished(observer.context, proctor_results_report(results, 0));
    return conclude(arguments, results, &error);
}

static const Flag flags[] = {JSON_FLAG, HTML_FLAG, {0}};

const Command diff_command = {
    "diff", "SCENARIO OLD NEW", "Show the first event at which two builds part", 3, 3, flags, run};
