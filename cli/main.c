#include "cli.h"

#include <malloc.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>

extern const Command check_command, smoke_command, meta_command, play_command, test_command,
    init_command, diff_command, explore_command, call_command, conform_command, schema_command,
    describe_command, version_command;

const Command *const commands[] = {
    &check_command,  &smoke_command,    &meta_command,    &play_command, &test_command,
    &init_command,   &diff_command,     &explore_command, &call_command, &conform_command,
    &schema_command, &describe_command, &version_command, NULL};

static const Command *find_command(const char *name) {
    const Command *const *command = commands;
    while (*command && strcmp((*command)->name, name) != 0) command++;
    return *command;
}

static bool is_one_of(const char *word, const char *name, const char *letter) {
    return strcmp(word + strspn(word, "-"), name) == 0 || strcmp(word, letter) == 0;
}

static int run(char **words) {
    if (!*words) return print_overview(stderr), EXIT_UNJUDGED;
    bool wants_help = is_one_of(*words, "help", "-h");
    if (wants_help && !*++words) return print_overview(stdout), EXIT_PASSED;
    const Command *command =
        is_one_of(*words, "version", "-V") ? &version_command : find_command(*words);
    if (!command && (!strcmp(*words, "new") || !strcmp(*words, "lint-width")))
        return complain("\"%s\" works on source code, and stays with shellcade-kit", *words);
    if (!command) return complain("\"%s\" is not a command; see proctor --help", *words);
    Arguments arguments = {0};
    int code = EXIT_UNJUDGED;
    if (wants_help || parse_arguments(command, words + 1, &arguments, &wants_help))
        code = wants_help ? (print_help(command), EXIT_PASSED) : command->run(&arguments);
    free_arguments(&arguments);
    return code;
}

int main(int argc, char **argv) {
    // Guests run on this stack, which grows on demand up to whatever the limit is by then.
    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur < PROCTOR_STACK_SIZE)
        setrlimit(RLIMIT_STACK, &(struct rlimit){PROCTOR_STACK_SIZE, stack.rlim_max});
    // Frames and the compiler's buffers come and go by the thousand; fetching and handing back
    // their pages each time costs more than they do.
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TOP_PAD, 4 << 20);
    // A closed pipe must not stop a command between two of the files that it writes.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    int code = run(argv + (argc > 0));
    return fflush(stdout) == 0 && !ferror(stdout) ? code
                                                  : complain("cannot write to standard output");
}
