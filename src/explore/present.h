// Turns a finding and the script that led to it into something that an author can act on.
#pragma once

#include "explore/shrink.h"

typedef struct {
    Shrinking shrinking;
    const char *out;  // a folder for the scenario file, or null
    const char *stem; // of that file
    bool record;      // add a timeline
} Presentation;

// Shrinks the script, names the global to blame for a failed hibernation, and fills in the
// finding's scenario and command.
bool present(Presentation how, Script *script, Finding *finding, Error *error);

// "guest-fault" for the verdict "guest fault".
Label verdict_slug(Verdict verdict);
