// The manual page and shell completions, from the tables that the help comes from.
#include "cli.h"

#include <string.h>

#define EACH_COMMAND(command)                                                                      \
    for (const Command *const *at = commands, *command; ((command) = *at); at++)
#define EACH_FLAG(flag, command) for (const Flag *flag = (command)->flags; (flag)->name; (flag)++)

// Puts `before` ahead of each of the `special` characters.
static void print_escaped(const char *text, const char *special, const char *before) {
    for (; *text; text++) printf("%s%c", strchr(special, *text) ? before : "", *text);
}

static void print_manual(void) {
    printf(".TH PROCTOR 1 \"\" \"proctor %s\"\n.SH NAME\nproctor \\- judge WebAssembly games and "
           "plugins under a virtual clock\n"
           ".SH SYNOPSIS\n.B proctor\n.I COMMAND\n.RI [ FLAGS ]\n\\&...\n.SH DESCRIPTION\n"
           "Proctor runs a shellcade game or an Extism plugin in a sandbox, with its limits on, "
           "and says what it did wrong.\n"
           "GAME is a .wasm file or a game's folder.\nFlags go before or after paths, with one "
           "dash or two, and with a space or =.\n.SH COMMANDS\n",
           proctor_version());
    EACH_COMMAND(command) {
        printf(".SS %s %s\n%s.\n", command->name, command->operands, command->summary);
        EACH_FLAG(flag, command) {
            fputs(".TP\n\\fB\\-\\-", stdout), print_escaped(flag->name, "-", "\\");
            printf("\\fR \\fI%s\\fR\n", flag->value), print_escaped(flag->help, "-", "\\"),
                putchar('\n');
        }
    }
    fputs(".SH EXIT STATUS\n0: passed. 1: something judged failed. 2: nothing could be "
          "judged.\n.SH ENVIRONMENT\n"
          ".TP\n.B XDG_CACHE_HOME\nCompiled code is cached in its proctor folder.\n.TP\n.B "
          "NO_COLOR\nTurns colour off.\n"
          ".TP\n.B GITHUB_ACTIONS\nAdds workflow annotations.\n.SH SEE ALSO\nThe manual, installed "
          "under share/doc/proctor.\n",
          stdout);
}

static void print_bash(void) {
    fputs("_proctor() {\n    local word=${COMP_WORDS[COMP_CWORD]} choices\n    if ((COMP_CWORD == "
          "1)); then\n        choices='",
          stdout);
    EACH_COMMAND(command) printf("%s ", command->name);
    fputs("'\n    elif [[ $word == -* ]]; then\n        case ${COMP_WORDS[1]} in\n", stdout);
    EACH_COMMAND(command) {
        printf("        %s) choices='--help", command->name);
        EACH_FLAG(flag, command) printf(" --%s", flag->name);
        fputs("' ;;\n", stdout);
    }
    fputs("        esac\n    fi\n    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- "
          "\"$word\")\n}\ncomplete -o default -F _proctor proctor\n",
          stdout);
}

static void print_zsh(void) {
    fputs("#compdef proctor\nif ((CURRENT == 2)); then\n    compadd", stdout);
    EACH_COMMAND(command) printf(" %s", command->name);
    fputs("\n    return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in\n", stdout);
    EACH_COMMAND(command) {
        printf("%s) _arguments", command->name);
        EACH_FLAG(flag, command) {
            printf(" \"*--%s[", flag->name), print_escaped(flag->help, "[]:", "\\");
            fputs(flag->kind == FLAG_SWITCH ? "]\"" : "]:value:_files\"", stdout);
        }
        fputs(" '*:path:_files' ;;\n", stdout);
    }
    fputs("esac\n", stdout);
}

static void print_fish(void) {
    EACH_COMMAND(command) {
        printf("complete -c proctor -n __fish_use_subcommand -f -a %s -d \"%s\"\n", command->name,
               command->summary);
        EACH_FLAG(flag, command)
        printf("complete -c proctor -n '__fish_seen_subcommand_from %s' -l %s%s -d \"%s\"\n",
               command->name, flag->name, flag->kind == FLAG_SWITCH ? "" : " -r", flag->help);
    }
}

static int run(const Arguments *arguments) {
    static const struct {
        const char *name;
        void (*print)(void);
    } kinds[] = {
        {"man", print_manual}, {"bash", print_bash}, {"zsh", print_zsh}, {"fish", print_fish}};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (strcmp(arguments->operands.items[0], kinds[i].name) == 0)
            return kinds[i].print(), EXIT_PASSED;
    return complain("describe needs man, bash, zsh or fish");
}

static const Flag flags[] = {{0}};

const Command describe_command = {
    "describe", "man|bash|zsh|fish", "Print the manual page or a shell's completions", 1, 1, flags,
    run};
