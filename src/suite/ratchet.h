// Lists of known failures, a file for each, which fail both ways: a listed case must still fail,
// and fail just as its row says.
#pragma once

#include "base/file.h"
#include "scenario/report.h"

typedef enum { LIST_DIVERGENT, LIST_UNCONSUMED, LIST_OVER_BUDGET, RATCHET_LISTS } RatchetList;

extern const char *const ratchet_folders[RATCHET_LISTS];

// Holds the report against any rows for `stem`. `near_budget` says that it used over half of one.
void ratchet_apply(Report *report, const char *folder, const char *stem, bool near_budget);

// Lists the rows of one list, as paths.
bool ratchet_rows(Pool *pool, const char *folder, RatchetList list, Names *rows, Error *error);

// Adds a failed report about a file that is not a case.
bool results_add_stray(Results *results, const char *path, Verdict kind, const char *detail,
                       Error *error);

// Adds a failed report for each row in the folder that the git commit does not have.
bool ratchet_check_base(Results *results, const char *folder, const char *base, Error *error);

// Fails unless `base` names a commit where the folder is.
bool ratchet_verify_base(const char *folder, const char *base, Error *error);
