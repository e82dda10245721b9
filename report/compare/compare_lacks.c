#include "report/compare/compare_lacks.h"

#include <math.h>

#include "report/compare/compare_runs.h"

#define LACK(comparison, ...) VEC_PUSH((comparison)->lacks, format_new(__VA_ARGS__))

static bool has_new_value(Compared subject, MetricKind kind, Str measure) {
    VEC_EACH (Metric *const, metric, subject)
        if ((*metric)->kind == kind && (*metric)->values[SIDE_NEW].n &&
            str_eq((*metric)->measure, measure))
            return true;
    return false;
}

/* An outcome that is gone is a fix, such as no more timeouts, unless another took its place. */
static void check_interval(Comparison *comparison, Compared subject) {
    VEC_EACH (Metric *const, each, subject) {
        const Metric *metric = *each;
        if (metric->change != CHANGE_VANISHED || metric->kind != METRIC_PERCENTILE)
            continue;
        if (!has_new_value(subject, METRIC_PERCENTILE, metric->measure))
            LACK(comparison,
                 "the new side has no \"%.*s\" intervals; if it was renamed, store new baselines",
                 STR_ARG(metric->name));
        else if (subject_has(subject, CHANGE_NEW))
            LACK(comparison,
                 "%.*s no longer ends as \"%.*s\", and has a new outcome that cannot be compared",
                 STR_ARG(metric->name), STR_ARG(metric->part.n ? metric->part : STR("(none)")));
        return;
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
    bool was_judged =
        verdict->values[SIDE_OLD].n && verdict->middle[SIDE_OLD] != (double)VERDICT_UNKNOWN;
    if (was_judged && !verdict->values[SIDE_NEW].n) {
        LACK(comparison, "the new side has no rule %.*s", STR_ARG(verdict->name));
        return;
    }
    bool is_unknown = verdict->middle[SIDE_NEW] == (double)VERDICT_UNKNOWN;
    if (was_judged &&
        (is_unknown || (verdict->doubted_runs[SIDE_NEW] && !verdict->doubted_runs[SIDE_OLD]))) {
        LACK(comparison, "%.*s cannot judge all of the new side; that side's report says why",
             STR_ARG(verdict->name));
        return;
    }
    VEC_EACH (Metric *const, metric, subject) {
        if (!is_lost_value(subject, verdict, *metric))
            continue;
        LACK(comparison, "the new side has no value for %.*s of %.*s%s%.*s",
             STR_ARG((*metric)->measure), STR_ARG(verdict->name), (*metric)->part.n ? " with " : "",
             STR_ARG((*metric)->part));
        return;
    }
}

static void check_test(Comparison *comparison, Compared subject) {
    VEC_EACH (Metric *const, metric, subject)
        if ((*metric)->change == CHANGE_VANISHED)
            LACK(comparison, "the new side did not measure %.*s in %.*s",
                 STR_ARG((*metric)->measure), STR_ARG((*metric)->name));
}

/* The end of a capture cuts intervals too, but seldom one that has outlasted all the others. A
 * report of the first release does not say how long they lasted. */
static bool is_stuck(const Json *interval, Side side) {
    double unended_ms = json_get_number(interval, "longestUnendedMs");
    if (isnan(unended_ms) && side == SIDE_OLD)
        return json_get_count(interval, "open") || json_get_count(interval, "restarted");
    return unended_ms > json_get_number(interval, "maxMs");
}

static void check_unended(Comparison *comparison) {
    typedef struct {
        Str name;
        size_t runs[SIDE_COUNT], stuck_runs[SIDE_COUNT];
    } Endings;
    VEC(Endings) all = {0};
    Places places = {0};
    VEC_EACH (const Run, run, comparison->runs) {
        const Json *interval = run->skipped ? NULL : json_first(run->report, "intervals");
        for (; interval; interval = interval->next) {
            if (comparison_leaves_out(comparison, interval))
                continue;
            Str name = json_get_text(interval, "name");
            Str topic = interval_topic(&comparison->arena, interval);
            size_t place = places_put(&places, str_hash(name, str_hash(topic, 0)));
            Endings *endings = VEC_SLOT(all, place);
            endings->name = name;
            endings->runs[run->side]++;
            if (is_stuck(interval, run->side))
                endings->stuck_runs[run->side]++;
        }
    }
    VEC_EACH (const Endings, endings, all)
        if (endings->runs[SIDE_OLD] && !endings->stuck_runs[SIDE_OLD] &&
            endings->stuck_runs[SIDE_NEW] * 2 > comparison->compared[SIDE_NEW])
            LACK(comparison,
                 "some \"%.*s\" intervals no longer end, so their times cannot be compared",
                 STR_ARG(endings->name));
    free(all.at);
    places_free(&places);
}

void comparison_find_lacks(Comparison *comparison) {
    bool has_hidden_labels = false;
    VEC_EACH (const Run, run, comparison->runs) {
        if (run->side == SIDE_NEW && run->lacks_evidence)
            LACK(comparison, "the new run %s could not be compared", run->name);
        has_hidden_labels |= !run->skipped && !run_shows_clearly(run, run->labels);
    }
    if (has_hidden_labels)
        LACK(comparison, "--redact hid a label, so the runs may not be alike; give it one plain "
                         "word, as in device=iPhone-17");
    for (Compared subject = {0}; next_subject(comparison, &subject);) {
        if (metric_is_of_rule(subject.at[0]))
            check_rule(comparison, subject);
        else if (subject.at[0]->kind == METRIC_TEST)
            check_test(comparison, subject);
        else
            check_interval(comparison, subject);
    }
    check_unended(comparison);
}
