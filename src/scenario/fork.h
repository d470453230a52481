// A complete snapshot of a game's runner, to go back to exactly. Threads may share one.
#pragma once

#include "engine/checkpoint.h"
#include "scenario/runner.h"

typedef struct Fork Fork;

enum { SPARE_INSTANCES = 6 };

// A wasm memory cannot shrink, so a runner that goes back to a smaller one changes instance, and
// keeps the old one here for next time. Zero is empty; free it before the runner.
typedef struct {
    Instance *instances[SPARE_INSTANCES];
    size_t next;
} Spares;

// The runner must have no controls. It shares what it can with `similar`, which may be null, and
// counts what it holds in the lineage's bytes. Null when out of memory.
Fork *fork_take(Lineage *lineage, Runner *runner, const Fork *similar);

// Any runner of the same game will do. It forgets its findings and its controls.
bool fork_rewind(const Fork *fork, Runner *runner, Spares *spares, Error *error);
void fork_free(Fork *fork);
void spares_free(Spares *spares);
