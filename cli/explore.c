#include "cli.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_int interrupted;

static void interrupt(int signal_number) { interrupted = true; }

static bool was_interrupted(void) { return interrupted; }

static int run(const Arguments *arguments) {
    uint64_t runs = (uint64_t)arguments->runs.value;
    if (arguments->runs.value < 0) return complain("--runs cannot be negative");
    proctor_explore_options options = {
        .time = arguments->time.given ? &arguments->time.value : NULL,
        .runs = arguments->runs.given ? &runs : NULL,
        .seed = arguments->seed.value,
        .jobs = (size_t)arguments->jobs.value,
        .shard = (size_t)arguments->shard.index,
        .corpus = arguments->corpus,
        .out = arguments->out,
        .keep_globals = arguments->keep_globals,
        .strict = arguments->strict,
        .blind = arguments->blind,
        .coverage = arguments->coverage,
        .record = arguments->html,
        .should_stop = was_interrupted,
        .observer = terminal_observer(arguments),
    };
    // The first Ctrl-C winds up and keeps what was found; a second is not caught.
    struct sigaction action = {.sa_handler = interrupt,
                               .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    proctor_error error;
    proctor_game *game = proctor_game_load(arguments->operands.items[0], &error);
    proctor_results *results = game ? proctor_explore(game, &options, &error) : NULL;
    proctor_game_free(game);
    return conclude(arguments, results, &error);
}

static const Flag flags[] = {
    FLAG("time", FLAG_DURATION, time, "D",
         "how long to search (default 1m, unless --runs is given)"),
    FLAG("runs", FLAG_INTEGER, runs, "N",
         "how many runs to make; with --seed, the same on every machine"),
    FLAG("seed", FLAG_INTEGER, seed, "N", "seeds the search (default 0)"),
    JOBS_FLAG,
    FLAG("shard", FLAG_SHARD, shard, "I/N", "be the Ith of N searches that each go their own way"),
    FLAG("corpus", FLAG_PATH, corpus, "DIR", "start from the play saved here, and add to it"),
    FLAG("out", FLAG_PATH, out, "DIR", "where findings are saved (default proctor-findings)"),
    GLOBALS_FLAG,
    FLAG("strict", FLAG_SWITCH, strict, "", "make warnings fail"),
    FLAG("coverage", FLAG_SWITCH, coverage, "", "list the named functions that were never reached"),
    FLAG("blind", FLAG_SWITCH, blind, "", "play at random with no guidance, to compare"),
    JSON_FLAG,
    JUNIT_FLAG,
    HTML_FLAG,
    {0},
};

const Command explore_command = {"explore", "GAME", "Search for failing play and shrink it", 1, 1,
                                 flags,     run};
