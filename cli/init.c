#include "cli.h"

static int run(const Arguments *arguments) {
    const char *path = arguments->out ? arguments->out : "first.scenario.yaml";
    const char *source = arguments->operands.count ? arguments->operands.items[0] : ".";
    proctor_error error;
    proctor_game *game = proctor_game_load(source, &error);
    bool made = game && proctor_init(game, path, &error);
    proctor_game_free(game);
    if (!made) return complain_of(&error);
    printf("wrote %s; proctor test runs it\n", path);
    return EXIT_PASSED;
}

static const Flag flags[] = {
    FLAG("out", FLAG_PATH, out, "F", "the file to write (default first.scenario.yaml)"), {0}};

const Command init_command = {"init", "[GAME]", "Write a first passing scenario for a game", 0, 1,
                              flags,  run};
