#include "cli.h"

#include <unistd.h>

enum { WATCH_MICROSECONDS = 200000 };

// A run that found nothing to judge has no files to watch, so it is simply tried again.
static void wait_for_change(const proctor_results *results) {
    if (results) fputs("watching for changes; Ctrl-C stops\n", stderr);
    do usleep(results ? WATCH_MICROSECONDS : 10 * WATCH_MICROSECONDS);
    while (results && !proctor_results_are_stale(results));
    // A build is rarely one write.
    usleep(WATCH_MICROSECONDS);
}

static int run(const Arguments *arguments) {
    int64_t memory = arguments->memory_budget.value << 20;
    proctor_test_options options = {
        .filters = arguments->filters.items,
        .filter_count = arguments->filters.count,
        .tags = arguments->tags.items,
        .tag_count = arguments->tags.count,
        .shard = (size_t)arguments->shard.index,
        .shards = (size_t)arguments->shard.count,
        .jobs = (size_t)arguments->jobs.value,
        .update = arguments->update,
        .coverage = arguments->coverage,
        .record = arguments->html,
        .watch = arguments->watch,
        .game = arguments->game,
        .base = arguments->base,
        .time_budget = arguments->time_budget.given ? &arguments->time_budget.value : NULL,
        .memory_budget = arguments->memory_budget.given ? &memory : NULL,
        .observer = terminal_observer(arguments),
    };
    for (bool first = true;; first = false) {
        proctor_error error;
        proctor_results *results =
            proctor_test(arguments->operands.items, arguments->operands.count, &options, &error);
        if (!arguments->watch || (first && !results)) return conclude(arguments, results, &error);
        show_results(arguments, results, &error);
        wait_for_change(results);
        proctor_results_free(results);
    }
}

static const Flag flags[] = {
    FLAG("filter", FLAG_WORDS, filters, "GLOB",
         "only scenarios whose name or path matches (repeatable)"),
    FLAG("tag", FLAG_WORDS, tags, "TAG", "only scenarios with this tag (repeatable)"),
    FLAG("update", FLAG_SWITCH, update, "", "write goldens and pinned chains"),
    FLAG("game", FLAG_PATH, game, "F", "the module for scenarios that name none"),
    BASE_FLAG,
    FLAG("shard", FLAG_SHARD, shard, "I/N", "run the Ith of N parts of the suite, from 1"),
    JOBS_FLAG,
    FLAG("watch", FLAG_SWITCH, watch, "", "run again whenever a scenario or a module changes"),
    FLAG("coverage", FLAG_SWITCH, coverage, "",
         "list the named functions that no scenario reached"),
    FLAG("time-budget", FLAG_DURATION, time_budget, "D",
         "processor time for each scenario (default 1m)"),
    FLAG("memory-budget", FLAG_COUNT, memory_budget, "MIB",
         "memory for each scenario (default 4096)"),
    JSON_FLAG,
    JUNIT_FLAG,
    HTML_FLAG,
    {0},
};

const Command test_command = {"test", "[PATH...]", "Run scenarios", 0, SIZE_MAX, flags, run};
