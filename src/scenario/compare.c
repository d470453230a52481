// Explains how a control parted from the guest.
#include "arcade/screen.h"
#include "scenario/runner.h"

static const struct {
    Verdict verdict;
    Status status;
    const char *heading, *guest, *control;
} roles[ROLES] = {
    [ROLE_REPLAY] = {VERDICT_REPLAY, PROCTOR_FAIL, "in a second run", "first run", "second run"},
    [ROLE_UNINTERRUPTED] = {VERDICT_HIBERNATION, PROCTOR_FAIL, "after a restore", "restored",
                            "uninterrupted"},
    [ROLE_OLD_TOKENS] = {VERDICT_RECONNECT, PROCTOR_WARN, "after a rejoin on a new connection",
                         "new token", "old token"},
};

static bool differs(const Lane *guest, const Lane *control, Role role) {
    return guest->effects.hash != control->effects.hash ||
           (role == ROLE_REPLAY && guest->effects.log_hash != control->effects.log_hash);
}

static void add_screens(Finding *finding, const Lane *const lanes[2], int seat) {
    const Roster *members = &lanes[0]->room.state.members;
    finding->seat = seat >= 0 ? seat : members->count ? members->seats[0] : 0;
    for (int side = 0; side < 2; side++)
        frame_assign(&finding->screens[side], room_screen(&lanes[side]->room, finding->seat));
}

static void describe(Finding *finding, const Lane *const lanes[2], Role role) {
    const Effect *pair[2];
    effects_first_difference(&lanes[0]->effects, &lanes[1]->effects, pair);
    Label said[2] = {effect_label(pair[0]), effect_label(pair[1])};
    bool alike = strcmp(said[0].text, said[1].text) == 0;
    const Effect *frame = pair[0] && pair[0]->kind == EVENT_FRAME   ? pair[0]
                          : pair[1] && pair[1]->kind == EVENT_FRAME ? pair[1]
                                                                    : NULL;
    if (frame) add_screens(finding, lanes, frame->seat);
    int cell = frame_first_difference(finding->screens[0], finding->screens[1]);
    if (cell == CELLS) frame_assign(&finding->screens[1], NULL);
    if (alike && cell < CELLS) {
        buffer_printf(&finding->detail, ": seat %d's screen, at row %d, column %d", finding->seat,
                      cell / COLUMNS, cell % COLUMNS);
        for (int side = 0; side < 2; side++)
            said[side] = cell_label(frame_cell(finding->screens[side], cell));
    } else if (alike) {
        buffer_printf(&finding->detail, ": %s",
                      pair[0] ? said[0].text : "a log line or a late effect");
        return;
    }
    finding->captions[0] = label_printf("%s", roles[role].guest);
    finding->captions[1] = label_printf("%s", roles[role].control);
    for (int side = 0; side < 2; side++)
        buffer_printf(&finding->detail, "\n%s: %s", finding->captions[side].text, said[side].text);
}

static void add_lost_globals(Finding *finding, const Room *room) {
    for (size_t i = 0; i < room->state.lost_count; i++)
        buffer_printf(
            &finding->detail, "%s%s", i ? ", " : LOST_GLOBALS_HEADING,
            outline_global_label(module_outline(room->game->module), room->state.lost_globals[i])
                .text);
}

// What the restored guest went on to do is the restore's doing, so its evidence moves over.
static void add_fault(Finding *finding, Judge *judge) {
    for (Verdict verdict = VERDICT_GUEST_FAULT; verdict <= VERDICT_MEMORY; verdict++) {
        const Finding *fault = &judge->findings[verdict];
        if (fault->status != PROCTOR_FAIL || finding->backtrace.size) continue;
        buffer_add(&finding->backtrace, buffer_bytes(&fault->backtrace));
        buffer_add(&finding->log, buffer_bytes(&fault->log));
    }
}

static void breach(Judge *judge, const Lane *const lanes[2], Role role) {
    const char *callback = lanes[0]->judge.tally.callbacks && lanes[1]->judge.tally.callbacks
                               ? lanes[1]->judge.callback
                               : "the restore";
    Finding *finding = judge_breach(judge, roles[role].verdict, roles[role].status,
                                    "%s went differently %s", callback, roles[role].heading);
    if (finding) describe(finding, lanes, role);
}

// A restore brings keyframes, which can cost a sound guest its deadline or show up its protocol.
static VerdictSet own_failures(const Lane *guest) {
    VerdictSet own = 0;
    static const Verdict verdicts[] = {VERDICT_DEADLINE, VERDICT_MEMORY, VERDICT_FRAME_PROTOCOL};
    for (size_t i = 0; i < COUNT(verdicts) && !guest->room.state.lost_count; i++)
        if (guest->judge.findings[verdicts[i]].status == PROCTOR_FAIL) own |= ONLY(verdicts[i]);
    return own;
}

// The run goes on in the room that was never restored.
static void take_over(Runner *runner) {
    Lane *guest = runner->lanes[ROLE_GUEST], *control = runner->lanes[ROLE_UNINTERRUPTED];
    VerdictSet own = own_failures(guest);
    for (Verdict verdict = 0; own >> verdict; verdict++)
        if (own & ONLY(verdict))
            finding_keep_worse(&control->judge.findings[verdict], &guest->judge.findings[verdict]);
    control->judge.breached |= own;
    if (!own) {
        breach(&control->judge, (const Lane *[]){guest, control}, ROLE_UNINTERRUPTED);
        add_lost_globals(&control->judge.findings[VERDICT_HIBERNATION], &guest->room);
        add_fault(&control->judge.findings[VERDICT_HIBERNATION], &guest->judge);
    }
    runner->lanes[ROLE_GUEST] = control;
    runner->lanes[ROLE_UNINTERRUPTED] = guest;
    for (Role role = ROLE_REPLAY; role < ROLES; role++) runner_drop_lane(runner, role);
}

void compare_lanes(Runner *runner) {
    for (Role role = ROLE_REPLAY; role < ROLES; role++) {
        Lane *guest = runner->lanes[ROLE_GUEST], *control = runner->lanes[role];
        if (!control || !differs(guest, control, role)) continue;
        if (role == ROLE_UNINTERRUPTED) {
            take_over(runner);
        } else {
            breach(&guest->judge, (const Lane *[]){guest, control}, role);
            runner_drop_lane(runner, role);
        }
    }
}
