#include "verdict/finding.h"

const char *const verdict_names[] = {
    [VERDICT_GUEST_FAULT] = "guest fault",
    [VERDICT_DEADLINE] = "callback deadline",
    [VERDICT_MEMORY] = "linear memory",
    [VERDICT_HIBERNATION] = "hibernation determinism",
    [VERDICT_REPLAY] = "replay determinism",
    [VERDICT_FRAME_PROTOCOL] = "frame protocol",
    [VERDICT_FRAME_ON_JOIN] = "frame on join",
    [VERDICT_CELL_CONTENT] = "cell content",
    [VERDICT_RESULTS] = "results",
    [VERDICT_WIRE_REVISION] = "wire revision",
    [VERDICT_METADATA] = "metadata",
    [VERDICT_LEADERBOARD] = "leaderboard declared",
    [VERDICT_GLYPH_WIDTH] = "glyph width",
    [VERDICT_RECONNECT] = "reconnect",
    [VERDICT_HOST_WAIT] = "host wait deadline",
    [VERDICT_SHUTDOWN] = "shutdown deadline",
    [VERDICT_PERMISSION] = "permission denied",
    [VERDICTS] = NULL,
};

const char *finding_name(Verdict kind) {
    static const char *const failures[] = {"expect",       "golden",      "pin",
                                           "unconsumed",   "over budget", "ratchet",
                                           "stale waiver", "crash",       "difference"};
    _Static_assert(COUNT(failures) == FINDING_KINDS - VERDICTS, "a name for each");
    return kind < VERDICTS ? verdict_names[kind] : failures[kind - VERDICTS];
}

void finding_clear(Finding *finding) {
    Buffer *texts[] = FINDING_TEXTS(finding);
    for (size_t i = 0; i < COUNT(texts); i++) buffer_free(texts[i]);
    for (size_t i = 0; i < COUNT(finding->screens); i++) frame_assign(&finding->screens[i], NULL);
    *finding = (Finding){0};
}

void finding_vset(Finding *finding, Verdict verdict, Status status, const char *format,
                  va_list arguments) {
    Buffer raw = {0};
    buffer_vprintf(&raw, format, arguments);
    finding_clear(finding);
    *finding = (Finding){.verdict = verdict,
                         .status = status,
                         .step = -1,
                         .seat = NO_SEAT,
                         .detail.failed = raw.failed};
    text_add_clean(&finding->detail, buffer_bytes(&raw));
    buffer_free(&raw);
}

void finding_set(Finding *finding, Verdict verdict, Status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    finding_vset(finding, verdict, status, format, arguments);
    va_end(arguments);
}

void finding_keep_worse(Finding *kept, Finding *offered) {
    if (offered->status > kept->status) {
        Finding better = *kept;
        *kept = *offered;
        *offered = better;
    }
    finding_clear(offered);
}

bool finding_ran_out_of_memory(const Finding *finding) {
    const Buffer *texts[] = FINDING_TEXTS(finding);
    bool failed = false;
    for (size_t i = 0; i < COUNT(texts); i++) failed |= texts[i]->failed;
    return failed;
}
