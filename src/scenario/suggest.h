// What to say when a name is not one of those known.
#pragma once

#include "base/bytes.h"

typedef struct {
    Bytes typed;
    const char *nearest;
    size_t distance;
    char text[512];
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *name);

// "did you mean ...?" if one is near, or else the list of them.
const char *suggestion_text(Suggestion *suggestion);
