// The verdicts, and the record of one being breached.
#pragma once

#include "arcade/frame.h"
#include "base/text.h"
#include "proctor/proctor.h"

typedef enum {
    VERDICT_GUEST_FAULT,
    VERDICT_DEADLINE,
    VERDICT_MEMORY,
    VERDICT_HIBERNATION,
    VERDICT_REPLAY,
    VERDICT_FRAME_PROTOCOL,
    VERDICT_FRAME_ON_JOIN,
    VERDICT_CELL_CONTENT,
    VERDICT_RESULTS,
    VERDICT_WIRE_REVISION,
    VERDICT_METADATA,
    VERDICT_LEADERBOARD,
    VERDICT_GLYPH_WIDTH,
    VERDICT_RECONNECT,
    VERDICT_HOST_WAIT,
    VERDICT_SHUTDOWN,
    VERDICT_PERMISSION,
    VERDICTS,
    // The other ways in which a run can fail.
    FAILURE_EXPECT = VERDICTS,
    FAILURE_GOLDEN,
    FAILURE_PIN,
    FAILURE_UNCONSUMED,
    FAILURE_OVER_BUDGET,
    FAILURE_RATCHET,
    FAILURE_WAIVER,
    FAILURE_CRASH,
    FAILURE_DIFFERENCE,
    FINDING_KINDS,
} Verdict;

typedef uint32_t VerdictSet;
#define ONLY(verdict) ((VerdictSet)1 << (verdict))

#define SMOKE_VERDICTS                                                                             \
    (ONLY(VERDICT_GUEST_FAULT) | ONLY(VERDICT_DEADLINE) | ONLY(VERDICT_HIBERNATION) |              \
     ONLY(VERDICT_HOST_WAIT) | ONLY(VERDICT_SHUTDOWN))
#define KIT_VERDICTS                                                                               \
    (ONLY(VERDICT_GUEST_FAULT) | ONLY(VERDICT_DEADLINE) | ONLY(VERDICT_MEMORY) |                   \
     ONLY(VERDICT_HIBERNATION) | ONLY(VERDICT_WIRE_REVISION) | ONLY(VERDICT_METADATA))
#define GAME_VERDICTS ((ONLY(VERDICT_HOST_WAIT) - 1) & ~ONLY(VERDICT_LEADERBOARD))
#define ALL_VERDICTS ((ONLY(VERDICTS) - 1) & ~ONLY(VERDICT_LEADERBOARD))

// Null-terminated after the verdicts.
extern const char *const verdict_names[VERDICTS + 1];
const char *finding_name(Verdict kind);

typedef proctor_status Status;

// Zero is a pass. Its texts are safe to show.
typedef struct {
    Verdict verdict;
    Status status;
    Label limit, measured;
    uint64_t site;  // tells one cause from another under the same verdict
    int64_t step;   // from 0, or -1 before the first
    int64_t offset; // how far the clock had moved in that step
    int line, seat;
    Label plan; // which of check's plans found it
    Label captions[2];
    Frame *screens[2]; // the screen at that moment, and one to compare it with
    Buffer detail, backtrace, log;
    Buffer scenario; // one that reproduces it, and:
    Buffer command;  // how to run that
    Buffer timeline; // of that scenario, for the HTML report
} Finding;

// The buffers above, for code that treats them alike.
#define FINDING_TEXTS(finding)                                                                     \
    {                                                                                              \
        &(finding)->detail, &(finding)->backtrace, &(finding)->log, &(finding)->scenario,          \
            &(finding)->command, &(finding)->timeline                                              \
    }

// Leaves a pass.
void finding_clear(Finding *finding);

// Starts the finding afresh, with a detail.
PRINTF_LIKE(4)
void finding_set(Finding *finding, Verdict verdict, Status status, const char *format, ...);
void finding_vset(Finding *finding, Verdict verdict, Status status, const char *format,
                  va_list arguments);

// Keeps whichever is worse, or the one already kept, and clears `offered`.
void finding_keep_worse(Finding *kept, Finding *offered);

bool finding_ran_out_of_memory(const Finding *finding);
