// Whether each result can be recorded.
#include "verdict/judge.h"

void rule_results(Judge *judge, const Event *event) {
    if (event->kind != EVENT_POST && event->kind != EVENT_END) return;
    const char *how = event->kind == EVENT_POST ? "posted" : "ended the room with";
    if (event->problem)
        judge_breach(judge, VERDICT_RESULTS, PROCTOR_FAIL, "%s %s a result that %s",
                     judge->callback, how, event->problem);
    bool ranked[MOST_SEATS] = {false};
    for (size_t i = 0; i < ranking_count(event->value); i++) {
        int seat = ranking_at(event->value, i).seat;
        Finding *finding = !ranked[seat] ? NULL
                                         : judge_breach(judge, VERDICT_RESULTS, PROCTOR_FAIL,
                                                        "%s %s a result that ranks seat %d twice: ",
                                                        judge->callback, how, seat);
        if (finding) rankings_describe(&finding->detail, event->value), finding->site = 1;
        ranked[seat] = true;
    }
}
