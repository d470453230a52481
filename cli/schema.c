#include "cli.h"

static int run(const Arguments *arguments) {
    return print_text(stdout, proctor_schema()) ? EXIT_PASSED : EXIT_UNJUDGED;
}

static const Flag flags[] = {{0}};

const Command schema_command = {
    "schema", "", "Print the JSON Schema of a scenario, for editors", 0, 0, flags, run};
