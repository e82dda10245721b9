#include "report/compare/compare_lacks.h"

#include <math.h>

#include "report/compare/compare_runs.h"

#define IF_MEANT "; if that is meant, --ignore that name"

static bool has_new_value(Compared subject, MetricKind kind, Str measure) {
    VEC_EACH (Metric *const, metric, subject)
        if ((*metric)->kind == kind && (*metric)->values[SIDE_NEW].n &&
            str_eq((*metric)->measure, measure))
            return true;
    return false;
}

static bool has_frozen(Compared subject) {
    VEC_EACH (Metric *const, metric, subject)
        if ((*metric)->kind == METRIC_FREEZE && (*metric)->change == CHANGE_REGRESSION)
            return true;
    return false;
}

/* A table of hitches that has no rows shows that they are gone. */
static bool are_hitches_gone(const Comparison *comparison, const Metric *metric) {
    if (!str_is(metric->name, "hitch"))
        return false;
    VEC_EACH (const Run, run, comparison->runs)
        if (run->side == SIDE_NEW && !run->skipped && !json_first(run->report, "hitches"))
            return false;
    return true;
}

/* An outcome that is gone is a fix, such as no more timeouts, unless another took its place. What
 * few old runs have can be absent by chance. */
static void check_interval(Comparison *comparison, Compared subject) {
    if (metric_is_of_hangs(subject.at[0]) || has_frozen(subject))
        return;
    VEC_EACH (Metric *const, each, subject) {
        const Metric *metric = *each;
        if (metric->change != CHANGE_VANISHED || metric->kind != METRIC_PERCENTILE)
            continue;
        bool is_usual = metric->values[SIDE_OLD].n * 2 > comparison->compared[SIDE_OLD];
        Hides hides = is_usual ? HIDES_REGRESSION : HIDES_CHANGE;
        if (are_hitches_gone(comparison, metric))
            (*each)->change = is_usual ? CHANGE_IMPROVED : CHANGE_VANISHED;
        else if (!has_new_value(subject, METRIC_PERCENTILE, metric->measure))
            comparison_lack(comparison, hides, "the new side has no \"%.*s\" intervals" IF_MEANT,
                            STR_ARG(metric->name));
        else if (subject_has(subject, CHANGE_NEW))
            comparison_lack(comparison, hides,
                            "%.*s no longer ends as \"%.*s\", and has a new outcome that cannot be "
                            "compared" IF_MEANT,
                            STR_ARG(metric->name),
                            STR_ARG(metric->part.n ? metric->part : STR("(none)")));
    }
}

/* Groups come and go, so one that is gone counts only if it could have been a regression. */
static bool is_lost_value(Compared subject, const Metric *verdict, const Metric *metric) {
    return metric->kind == METRIC_VALUE && metric->change == CHANGE_VANISHED &&
           (metric->worse != WORSE_NEITHER ||
            (!metric->part.n && verdict->whole_runs[SIDE_OLD] &&
             !has_new_value(subject, METRIC_VALUE, metric->measure)));
}

static void check_rule(Comparison *comparison, Compared subject) {
    const Metric *verdict = subject.at[0]->verdict ? subject.at[0]->verdict : subject.at[0];
    Hides hides = verdict->is_gate ? HIDES_REGRESSION : HIDES_CHANGE;
    bool was_judged =
        verdict->values[SIDE_OLD].n && verdict->middle[SIDE_OLD] != (double)VERDICT_UNKNOWN;
    if (was_judged && !verdict->values[SIDE_NEW].n) {
        comparison_lack(comparison, hides, "the new side has no rule %.*s" IF_MEANT,
                        STR_ARG(verdict->name));
        return;
    }
    bool is_unknown = verdict->middle[SIDE_NEW] == (double)VERDICT_UNKNOWN;
    bool is_newly_doubted = was_judged && (is_unknown || !verdict->doubted_runs[SIDE_OLD]);
    bool could_yet_fail = verdict->is_gate && verdict->middle[SIDE_NEW] != (double)VERDICT_FAIL;
    if (verdict->doubted_runs[SIDE_NEW] && (is_newly_doubted || could_yet_fail)) {
        comparison_lack(
            comparison, hides,
            "%.*s cannot judge all of the new side, and that side's report says why" IF_MEANT,
            STR_ARG(verdict->name));
        return;
    }
    VEC_EACH (Metric *const, each, subject) {
        const Metric *metric = *each;
        if (verdict->is_skipped || !is_lost_value(subject, verdict, metric))
            continue;
        comparison_lack(
            comparison, metric->worse == WORSE_NEITHER ? HIDES_CHANGE : HIDES_REGRESSION,
            "the new side has no value for %.*s of %.*s%s%.*s" IF_MEANT, STR_ARG(metric->measure),
            STR_ARG(verdict->name), metric->part.n ? " with " : "", STR_ARG(metric->part));
        return;
    }
}

static void check_test(Comparison *comparison, Compared subject) {
    VEC_EACH (Metric *const, metric, subject)
        if ((*metric)->change == CHANGE_VANISHED)
            comparison_lack(comparison, (*metric)->only_informs ? HIDES_CHANGE : HIDES_REGRESSION,
                            "the new side did not measure %.*s in %.*s" IF_MEANT,
                            STR_ARG((*metric)->measure), STR_ARG((*metric)->name));
}

/* Rules judge a capture, and a stored report has only their results. */
static void check_rules_were_applied(Comparison *comparison) {
    bool gates = false;
    VEC_EACH (Rule *const, rule, comparison->rules->rules) {
        gates |= rule_gates(*rule) && !comparison_ignores(comparison, (*rule)->id);
        VEC_EACH (Metric *const, metric, comparison->metrics)
            if ((*metric)->kind == METRIC_VERDICT && (*metric)->values[SIDE_NEW].n &&
                str_eq((*metric)->name, (*rule)->id))
                return;
    }
    if (gates)
        comparison_lack(comparison, HIDES_REGRESSION,
                        "the new reports were stored without these rules; store them with -r, or "
                        "compare the captures");
}

void comparison_find_lacks(Comparison *comparison) {
    check_rules_were_applied(comparison);
    VEC_EACH (const Run, run, comparison->runs) {
        if (run->lacks_evidence)
            comparison_lack(comparison, HIDES_REGRESSION,
                            "the %s run %s could not be compared; capture it again, or take it out",
                            run->side == SIDE_OLD ? "old" : "new", run->name);
        if (!run->skipped && !run_shows_clearly(run, run->labels))
            comparison_lack(comparison, HIDES_REGRESSION,
                            "--redact hid a label, so the runs may not be alike; give it one plain "
                            "word, as in device=iPhone-17");
    }
    for (Compared subject = {0}; next_subject(comparison, &subject);) {
        if (metric_is_of_rule(subject.at[0]))
            check_rule(comparison, subject);
        else if (subject.at[0]->kind == METRIC_TEST)
            check_test(comparison, subject);
        else
            check_interval(comparison, subject);
    }
}
