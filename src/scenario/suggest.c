#include "scenario/suggest.h"

#include <ctype.h>
#include <stdio.h>

enum { LONGEST_NAME = 40 };

static size_t edit_distance(Bytes typed, Bytes name) {
    size_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= name.size; j++) row[j] = j;
    for (size_t i = 0; i < typed.size; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= name.size; j++) {
            size_t replaced = diagonal + (tolower(typed.data[i]) != name.data[j - 1]);
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[name.size];
}

void suggestion_offer(Suggestion *suggestion, const char *name) {
    if (!*name) return;
    size_t distance = edit_distance(bytes_first(suggestion->typed, LONGEST_NAME),
                                    bytes_first(bytes_of(name), LONGEST_NAME));
    size_t used = strlen(suggestion->text);
    snprintf(suggestion->text + used, sizeof suggestion->text - used, "%s%s",
             used ? ", " : "expected one of ", name);
    if (suggestion->nearest && distance >= suggestion->distance) return;
    suggestion->nearest = name;
    suggestion->distance = distance;
}

const char *suggestion_text(Suggestion *suggestion) {
    if (suggestion->nearest && suggestion->distance <= MIN(strlen(suggestion->nearest) / 3 + 1,
                                                           suggestion->typed.size / 2))
        snprintf(suggestion->text, sizeof suggestion->text, "did you mean \"%s\"?",
                 suggestion->nearest);
    return suggestion->text;
}
