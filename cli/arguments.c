// Flags as the kit takes them: before or after operands, with one dash or two, a space or "=".
#include "cli.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool add_word(Words *words, const char *word) {
    const char **items = reallocarray((void *)words->items, words->count + 2, sizeof *items);
    if (!items) return complain("out of memory"), false;
    items[words->count++] = word;
    items[words->count] = NULL;
    words->items = items;
    return true;
}

static const char *take_integer(const char *text, int64_t *value) {
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return errno || end == text ? "?" : end;
}

static bool parse_shard(const char *text, Shard *shard) {
    text = take_integer(text, &shard->index);
    return *text == '/' && !*take_integer(text + 1, &shard->count) && shard->index >= 1 &&
           shard->index <= shard->count && shard->count <= INT32_MAX;
}

// Says what the flag needs instead, or null.
static const char *set_value(const Flag *flag, const char *text, void *target) {
    Number *number = target;
    switch (flag->kind) {
    case FLAG_SWITCH:
        *(bool *)target = !strcmp(text, "true") || !strcmp(text, "1");
        return *(bool *)target || !strcmp(text, "false") || !strcmp(text, "0") ? NULL
                                                                               : "true or false";
    case FLAG_TEXT: *(const char **)target = text; return NULL;
    case FLAG_PATH: *(const char **)target = text; return *text ? NULL : "a path";
    case FLAG_WORDS: return add_word(target, text) ? NULL : "memory";
    case FLAG_INTEGER:
        number->given = true;
        return *take_integer(text, &number->value) ? "a whole number" : NULL;
    case FLAG_COUNT:
        number->given = true;
        return *take_integer(text, &number->value) || number->value < 1 || number->value > INT32_MAX
                   ? "a number from 1"
                   : NULL;
    case FLAG_DURATION:
        number->given = true;
        return proctor_parse_duration(text, &number->value) ? NULL
                                                            : "a duration such as 50ms or 2m";
    case FLAG_SHARD: return parse_shard(text, target) ? NULL : "I/N, with I from 1 to N";
    }
    return NULL;
}

// Takes the flag at `*words`, and its value.
static bool take_flag(const Command *command, char ***words, Arguments *arguments) {
    const char *word = **words, *name = word + (word[1] == '-' ? 2 : 1);
    size_t size = strcspn(name, "=");
    const Flag *flag = command->flags;
    while (flag->name && (strlen(flag->name) != size || strncmp(flag->name, name, size) != 0))
        flag++;
    if (!flag->name)
        return complain("%s has no flag %s; see proctor %s --help", command->name, word,
                        command->name),
               false;
    const char *text = name[size]                  ? name + size + 1
                       : flag->kind == FLAG_SWITCH ? "true"
                                                   : *++*words;
    if (!text) return complain("--%s needs a value", flag->name), false;
    const char *needed = set_value(flag, text, (char *)arguments + flag->offset);
    if (needed) complain("--%s needs %s, not \"%s\"", flag->name, needed, text);
    return !needed;
}

bool parse_arguments(const Command *command, char **words, Arguments *arguments, bool *wants_help) {
    for (bool flags_ended = false; *words; words++) {
        const char *word = *words;
        if (flags_ended || word[0] != '-' || !word[1]) {
            if (!add_word(&arguments->operands, word)) return false;
        } else if (!strcmp(word, "--")) {
            flags_ended = true;
        } else if (!strcmp(word, "--help") || !strcmp(word, "-help") || !strcmp(word, "-h")) {
            return *wants_help = true;
        } else if (!take_flag(command, &words, arguments)) {
            return false;
        }
    }
    if (arguments->operands.count >= command->least && arguments->operands.count <= command->most)
        return true;
    complain("usage: proctor %s %s; see proctor %s --help", command->name, command->operands,
             command->name);
    return false;
}

void free_arguments(Arguments *arguments) {
    Words *lists[] = {&arguments->operands, &arguments->filters,   &arguments->tags,
                      &arguments->config,   &arguments->fs,        &arguments->fetch,
                      &arguments->deny,     &arguments->arguments, &arguments->environment};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) free((void *)lists[i]->items);
}

void print_overview(FILE *to) {
    fputs("Proctor runs a WebAssembly game or plugin under a virtual clock and says what it did "
          "wrong.\n\n"
          "usage: proctor COMMAND [FLAGS] ...\n\n",
          to);
    for (const Command *const *command = commands; *command; command++)
        fprintf(to, "  %-12s %s\n", (*command)->name, (*command)->summary);
    fputs("\nproctor COMMAND --help lists a command's flags. GAME is a .wasm file or a game's "
          "folder.\n"
          "Exit status: 0 passed, 1 something judged failed, 2 nothing could be judged.\n",
          to);
}

void print_help(const Command *command) {
    printf("usage: proctor %s%s %s\n\n%s\n\n", command->name,
           command->flags->name ? " [FLAGS]" : "", command->operands, command->summary);
    for (const Flag *flag = command->flags; flag->name; flag++)
        printf("  --%s %-*s %s\n", flag->name, 22 - (int)strlen(flag->name), flag->value,
               flag->help);
}
