// Finding scenario files.
#pragma once

#include "base/file.h"
#include "base/table.h"

typedef VECTOR(const char *) Paths;

// Zero is empty.
typedef struct {
    Pool pool;
    Paths files;   // in a stable order, each once
    Paths folders; // all that were searched
    Paths homes;   // those of the files that were named
    Table seen;
} Discovered;

// A file is taken whatever its name. A folder is searched, but not its hidden folders, its links to
// folders, or what build tools keep in it.
bool discover(Discovered *found, const char *path, Error *error);

// Searches only the folder and those directly in it.
bool discover_near(Discovered *found, const char *folder, Error *error);

void discovered_free(Discovered *found);

// "a" for a.scenario.yaml, and "smoke" for smoke.yaml.
const char *scenario_stem(Pool *pool, const char *path);

// How many files in the folder could be the scenario with that stem.
size_t scenarios_with_stem(const Names *names, const char *stem);

// Which shard, from 1, a name falls in. It depends on nothing else, so adding a scenario moves no
// other.
size_t shard_of(const char *name, size_t shards);
