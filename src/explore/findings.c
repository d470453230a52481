#include "explore/findings.h"

#include "explore/present.h"

#include <inttypes.h>

enum { MOST_FINDINGS = 64, SHRINK_BUDGET = 12000, SMALL_GAME_SHRINK_BUDGET = 300000 };

static bool is_news(const Findings *findings, const Finding *finding) {
    EACH(cause, &findings->causes) {
        if (cause->verdict == finding->verdict && cause->site == finding->site &&
            cause->status >= finding->status)
            return false;
    }
    return finding->status && !findings->waivers->waivers[finding->verdict] &&
           findings->causes.count < MOST_FINDINGS;
}

bool findings_add_report(Findings *findings, Report *report, Error *error) {
    Results *results = findings->results;
    if (!report_checked(report, error)) return false;
    if (!vector_push(&results->reports, NULL))
        return proctor_report_free(report), fail_memory(error);
    announce_report(&findings->announcer, results, results->reports.count - 1, report);
    return true;
}

// From the start of its room. Null when out of memory.
static Script *script_of(const Trial *trial) {
    Script *script = script_like(trial->from ? trial->from->room : trial->room);
    bool listed = script && (!trial->from || state_add_path(trial->from, NULL, &script->steps));
    EACH(step, &trial->steps) listed = listed && vector_push(&script->steps, *step);
    return listed ? script : (proctor_script_free(script), NULL);
}

static bool present_finding(Findings *findings, Shrinking shrinking, const Trial *trial,
                            Finding *finding, Error *error) {
    const proctor_explore_options *options = findings->options;
    Label stem = label_printf("%s-%08" PRIx32, verdict_slug(finding->verdict).text,
                              (uint32_t)hash_number(finding->site, finding->status));
    Presentation how = {shrinking, options->out ? options->out : "proctor-findings", stem.text,
                        options->record};
    Cause cause = {finding->verdict, finding->status, finding->site};
    Script *script = script_of(trial);
    int64_t began = real_time();
    bool presented = script && vector_push(&findings->causes, cause)
                         ? present(how, script, finding, error)
                         : fail_memory(error);
    findings->shrinking += real_time() - began;
    proctor_script_free(script);
    if (!presented) return false;
    if (options->strict) finding->status = PROCTOR_FAIL;
    Report *report = report_new(REPORT_FINDING, stem.text, shrinking.game->path);
    if (report) report_add(report, finding);
    return findings_add_report(findings, report, error);
}

bool findings_take(Findings *findings, Setting *setting, const Tally *so_far, Trial *trial,
                   Error *error) {
    bool small = so_far->work < (int64_t)so_far->callbacks * MILLISECOND;
    Shrinking shrinking = {setting->game, TIER_TRACED,
                           small ? SMALL_GAME_SHRINK_BUDGET : SHRINK_BUDGET,
                           findings->options->should_stop};
    for (Verdict verdict = 0; verdict < VERDICTS; verdict++) {
        if (!is_news(findings, &trial->findings[verdict])) continue;
        if (!present_finding(findings, shrinking, trial, &trial->findings[verdict], error))
            return false;
        // These would only be found again, and each costs a second room.
        if (verdict == VERDICT_HIBERNATION || verdict == VERDICT_RECONNECT)
            setting->verdicts &= ~ONLY(verdict);
    }
    return true;
}
