#include "verdict/judge.h"

void tally_add(Tally *total, const Tally *more) {
    total->callbacks += more->callbacks;
    total->frames += more->frames;
    total->results += more->results;
    total->denials += more->denials;
    total->work = saturating_add(total->work, more->work);
    total->latency += more->latency;
    total->worst_work = MAX(total->worst_work, more->worst_work);
    total->peak_memory = MAX(total->peak_memory, more->peak_memory);
    if (more->callbacks) total->memory = more->memory, total->exit = more->exit;
}

Finding *judge_breach(Judge *judge, Verdict verdict, Status status, const char *format, ...) {
    Finding *finding = &judge->findings[verdict];
    if (!(judge->enabled & ONLY(verdict)) || finding->status >= status) return NULL;
    va_list arguments;
    va_start(arguments, format);
    finding_vset(finding, verdict, status, format, arguments);
    va_end(arguments);
    finding->seat = judge->seat;
    judge->breached |= ONLY(verdict);
    return finding;
}

void judge_clear(Judge *judge) {
    for (Verdict verdict = 0; judge->breached >> verdict; verdict++)
        if (judge->breached & ONLY(verdict)) finding_clear(&judge->findings[verdict]);
    judge->breached = 0;
}

static void count(Tally *tally, const Event *event) {
    const Outcome *outcome = event->outcome;
    tally->frames += event->kind == EVENT_FRAME;
    tally->denials += event->kind == EVENT_DENIED;
    tally->results += (event->kind == EVENT_POST || event->kind == EVENT_END) && event->value.size;
    if (event->kind == EVENT_RETURN)
        tally_add(tally, &(Tally){.callbacks = 1,
                                  .work = outcome->work,
                                  .worst_work = outcome->work,
                                  .latency = outcome->latency,
                                  .memory = outcome->memory,
                                  .peak_memory = outcome->memory,
                                  .exit = outcome->exit});
}

void judge_read(Judge *judge, const Event *event) {
    if (event->kind == EVENT_CALL) judge->callback = event->name, judge->seat = event->seat;
    count(&judge->tally, event);
    rule_outcome(judge, event);
    if (judge->enabled & ONLY(VERDICT_FRAME_PROTOCOL)) rule_frame_protocol(judge, event);
    if (judge->enabled & ONLY(VERDICT_FRAME_ON_JOIN)) rule_frame_on_join(judge, event);
    if (judge->enabled & (ONLY(VERDICT_CELL_CONTENT) | ONLY(VERDICT_GLYPH_WIDTH)))
        rule_cells(judge, event);
    if (judge->enabled & ONLY(VERDICT_RESULTS)) rule_results(judge, event);
}

void judge_game(Judge *judge, const Game *game) {
    const Meta *meta = &game->meta;
    VerdictSet enabled = judge->enabled;
    judge->seat = NO_SEAT;
    for (GameExport export = EXPORT_ABI; export <= EXPORT_META && game->handshake[export].limit;
         export ++)
        rule_outcome(judge, &(Event){EVENT_RETURN, NO_SEAT, .name = export_names[export],
                                     .outcome = &game->handshake[export]});
    // A game that cannot be loaded fails whatever was asked for; a later revision may explain it.
    if (meta->unloadable) judge->enabled |= ONLY(VERDICT_METADATA) | ONLY(VERDICT_WIRE_REVISION);
    if (*meta->problem)
        judge_breach(judge, VERDICT_METADATA, PROCTOR_FAIL, "meta breaks the ABI: %s",
                     meta->problem);
    Finding *finding = meta->wire_revision <= WIRE_REVISION
                           ? NULL
                           : judge_breach(judge, VERDICT_WIRE_REVISION, PROCTOR_FAIL,
                                          "built for wire revision %d, but the host knows only %d",
                                          meta->wire_revision, WIRE_REVISION);
    if (finding)
        finding->limit = label_printf("%d", WIRE_REVISION),
        finding->measured = label_printf("%d", meta->wire_revision);
    judge->enabled = enabled;
}
