// Play that a search starts from: the game's smoke.yaml and scenarios, and a saved corpus.
#pragma once

#include "scenario/report.h"

typedef VECTOR(Script *) Scripts;

// `flat` gets the scripts to follow, and `sources` what they borrow from. A file that cannot be
// used is passed over, with a line in `notes`.
bool seeds_load(const Game *game, const char *corpus, Scripts *flat, Scripts *sources,
                Buffer *notes, Error *error);

void scripts_free(Scripts *scripts);
