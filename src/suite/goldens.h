// A scenario's folder under golden/: a file for each shot, and its pinned chain.
#pragma once

#include "scenario/report.h"
#include "suite/chain.h"

typedef struct {
    const char *folder;
    const char *command; // that updates them
    const Chain *chain;  // null unless the scenario is pinned
    bool finished;       // the scenario ran to its end
} Goldens;

// Of the scenario at that path.
const char *goldens_folder(Pool *pool, const char *scenario);

// Adds a finding for whatever differs, is missing or is left over.
bool goldens_compare(Report *report, const Goldens *goldens, Error *error);

// Writes what differs and removes what is left over, for a scenario that has finished.
bool goldens_update(Report *report, const Goldens *goldens, Error *error);

// Whether the folder holds anything of ours.
bool goldens_exist(Pool *pool, const char *folder);
