#include "cli.h"

static int run(const Arguments *arguments) {
    if (arguments->json)
        printf("{\"version\":\"%s\"}\n", proctor_version());
    else
        printf("proctor       %s\n%s", proctor_version(), proctor_version_details());
    return EXIT_PASSED;
}

static const Flag flags[] = {JSON_FLAG, {0}};

const Command version_command = {"version", "", "Print the version", 0, 0, flags, run};
