// Whether frames arrive: the delta protocol, and a first frame for each player who joins.
#include "verdict/judge.h"

#include "base/hash.h"

#define JOIN_PATIENCE SECOND

static void mark(bool *flag, int *count, bool value) {
    *count += value - *flag;
    *flag = value;
}

static void breach_protocol(Judge *judge, int seat, const char *what, const char *why) {
    Label recipient = seat >= 0 ? label_printf(" for seat %d", seat) : (Label){""};
    Finding *finding = judge_breach(judge, VERDICT_FRAME_PROTOCOL, PROCTOR_FAIL, "%s sent %s%s: %s",
                                    judge->callback, what, recipient.text, why);
    if (!finding) return;
    finding->site = hash_quick(0, bytes_of(why));
    if (seat >= 0) finding->seat = seat;
}

static void forget_unresent(RuleMemory *memory) {
    if (memory->unresent_count) memset(memory->unresent, 0, sizeof memory->unresent);
    memory->unresent_count = 0;
}

void rule_frame_protocol(Judge *judge, const Event *event) {
    RuleMemory *memory = &judge->memory;
    Delta delta;
    if (event->kind == EVENT_DROPPED && event->problem) {
        breach_protocol(judge, event->seat, "a malformed delta", event->problem);
    } else if (event->kind == EVENT_DROPPED) {
        mark(&memory->unresent[event->number], &memory->unresent_count, true);
    } else if (event->kind == EVENT_FRAME) {
        mark(&memory->unresent[event->number], &memory->unresent_count, false);
        if (event->seat == EVERY_SEAT) forget_unresent(memory);
        if (event->value.data[0] && !delta_parse(event->value, &delta) && delta.cells != CELLS)
            breach_protocol(judge, event->seat, "a keyframe", "it does not cover the grid");
    } else if (event->kind == EVENT_RETURN) {
        if (memory->unresent_count && outcome_is_clean(event->outcome))
            breach_protocol(judge, NO_SEAT, "a delta that the host rejected",
                            "it was not sent again as a keyframe in the same callback");
        forget_unresent(memory);
    }
}

static void stop_waiting(RuleMemory *memory, int seat) {
    if (seat >= 0) mark(&memory->waiting[seat], &memory->waiting_count, false);
    for (int i = 0; seat == EVERY_SEAT && memory->waiting_count; i++) stop_waiting(memory, i);
}

static void check_waiting(Judge *judge, int64_t now) {
    RuleMemory *memory = &judge->memory;
    for (int seat = 0, left = memory->waiting_count; left; seat++) {
        left -= memory->waiting[seat];
        if (!memory->waiting[seat] || now - memory->joined_at[seat] < JOIN_PATIENCE) continue;
        Label waited = duration_rounded(now - memory->joined_at[seat]);
        Finding *finding =
            judge_breach(judge, VERDICT_FRAME_ON_JOIN, PROCTOR_FAIL,
                         "seat %d still has no frame %s after joining", seat, waited.text);
        if (finding)
            finding->seat = seat, finding->limit = duration_label(JOIN_PATIENCE),
            finding->measured = waited;
        stop_waiting(memory, seat);
    }
}

void rule_frame_on_join(Judge *judge, const Event *event) {
    RuleMemory *memory = &judge->memory;
    if (event->kind == EVENT_CALL && event->name == export_names[EXPORT_JOIN]) {
        mark(&memory->waiting[event->seat], &memory->waiting_count, true);
        memory->joined_at[event->seat] = event->number;
    }
    if (!memory->waiting_count) return;
    if (event->kind == EVENT_FRAME ||
        (event->kind == EVENT_CALL && event->name == export_names[EXPORT_LEAVE]))
        stop_waiting(memory, event->seat);
    if (event->kind == EVENT_END) stop_waiting(memory, EVERY_SEAT);
    // Only a wake is sure to be a chance to draw: the clock may have jumped since the last one.
    if (event->kind == EVENT_RETURN && event->name == export_names[EXPORT_WAKE] &&
        outcome_is_clean(event->outcome))
        check_waiting(judge, event->number);
}
