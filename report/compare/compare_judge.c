#include "report/compare/compare_judge.h"

#include <math.h>

#include "analyzer/base/number.h"
#include "analyzer/model/evidence.h"
#include "analyzer/stats/mann_whitney.h"
#include "report/compare/compare_control.h"
#include "report/compare/compare_freezes.h"
#include "report/compare/compare_gather.h"
#include "report/compare/compare_growth.h"
#include "report/compare/compare_lacks.h"
#include "report/compare/compare_runs.h"

#define SIGNIFICANCE 0.05

static size_t count_equal(const Metric *metric, Side side, double value) {
    size_t count = 0;
    VEC_EACH (const double, each, metric->values[side])
        if (*each == value)
            count++;
    return count;
}

/* Of two that are as common, the lower stands. */
static double commonest(const Metric *metric, Side side) {
    double best = NAN;
    VEC_EACH (const double, value, metric->values[side])
        if (count_equal(metric, side, *value) > count_equal(metric, side, best))
            best = *value;
    return best;
}

/* A step of the clock is no change, however large a share of a short interval it is. */
static bool has_moved(const Comparison *comparison, const Metric *metric, double from, double to) {
    double step = metric->resolution + (metric->is_duration ? from * comparison->control_step : 0);
    return fabs(to - from) > fmax(fabs(from) * comparison->tolerance * (1 + 1e-9), step);
}

/* Looks only at the runs pooled, so that using it to choose what to test cannot bias the tests. */
static bool could_move(const Comparison *comparison, const Metric *metric) {
    Numbers all = {0};
    for (Side side = 0; side < SIDE_COUNT; side++)
        VEC_EACH (const double, value, metric->values[side])
            VEC_PUSH(all, *value);
    numbers_sort(&all);
    bool could = false;
    for (Side side = 0; side < SIDE_COUNT && all.at; side++) {
        size_t split = metric->values[side].n;
        double low = median_of_sorted(all.at, split);
        double high = median_of_sorted(all.at + split, all.n - split);
        could = could || has_moved(comparison, metric, low, high) ||
                has_moved(comparison, metric, high, low);
    }
    free(all.at);
    return could;
}

/* How many values a side must have, if some runs lack the metric because it was zero in them. */
static size_t count_with_zeros(const Comparison *comparison, const Metric *metric, Side side) {
    if (metric->kind == METRIC_SHARE && metric->values[side].n)
        return comparison->compared[side];
    return metric->is_total && metric->part.n ? metric->verdict->whole_runs[side] : 0;
}

/* With too few runs, a test's own iterations are the sample. */
static bool uses_iterations(const Comparison *comparison, const Metric *metric) {
    return !comparison_is_tested(comparison) &&
           MIN_OF(metric->iterations[SIDE_OLD].n, metric->iterations[SIDE_NEW].n) >=
               FEWEST_RUNS_TO_TEST;
}

static void measure(Comparison *comparison, Metric *metric) {
    for (Side side = 0; side < SIDE_COUNT; side++) {
        while (metric->values[side].n < count_with_zeros(comparison, metric, side))
            ARENA_PUSH(&comparison->arena, metric->values[side], 0);
        if (uses_iterations(comparison, metric))
            metric->values[side] = metric->iterations[side];
        numbers_sort(&metric->values[side]);
        metric->middle[side] =
            metric->kind == METRIC_VERDICT
                ? commonest(metric, side)
                : median_of_sorted(metric->values[side].at, metric->values[side].n);
    }
    size_t old_count = metric->values[SIDE_OLD].n, new_count = metric->values[SIDE_NEW].n;
    bool is_tested = (comparison_is_tested(comparison) || uses_iterations(comparison, metric)) &&
                     old_count && new_count;
    metric->p = is_tested ? mann_whitney_p(metric->values[SIDE_OLD].at, old_count,
                                           metric->values[SIDE_NEW].at, new_count)
                          : NAN;
    metric->could_move = is_tested && could_move(comparison, metric);
}

/* Metrics that are tested together. Those that can be a regression stand apart, so that noisy
 * values which only inform do not raise the bar for them. */
static int family_of(const Metric *metric) {
    return 2 * (int)metric->kind + (metric->worse != WORSE_NEITHER && !metric->only_informs);
}

/* The largest p-value that counts, by Benjamini and Hochberg: with many metrics, one in twenty
 * would pass a plain test by chance. */
static double p_threshold(const Comparison *comparison, int which) {
    Numbers family = {0};
    VEC_EACH (Metric *const, metric, comparison->metrics)
        if (family_of(*metric) == which && (*metric)->could_move)
            VEC_PUSH(family, (*metric)->p);
    numbers_sort(&family);
    double threshold = 0;
    for (size_t i = 0; i < family.n; i++)
        if (family.at[i] <= SIGNIFICANCE * (double)(i + 1) / (double)family.n)
            threshold = family.at[i];
    free(family.at);
    return threshold;
}

static bool is_verdict(double middle, Verdict verdict) {
    return middle == (double)verdict;
}

/* A rule newly fails if most new runs fail, and either no old one did or the test agrees. */
static Change judge_verdict(const Metric *metric) {
    size_t old_failures = count_equal(metric, SIDE_OLD, VERDICT_FAIL),
           new_failures = count_equal(metric, SIDE_NEW, VERDICT_FAIL);
    bool fails_now = new_failures * 2 > metric->values[SIDE_NEW].n;
    if (fails_now && (!old_failures || (!is_verdict(metric->middle[SIDE_OLD], VERDICT_FAIL) &&
                                        metric->p <= SIGNIFICANCE)))
        return CHANGE_REGRESSION;
    if (metric->middle[SIDE_OLD] == metric->middle[SIDE_NEW])
        return new_failures && !old_failures ? CHANGE_CHANGED : CHANGE_SAME;
    bool was_finding = is_verdict(metric->middle[SIDE_OLD], VERDICT_FAIL) ||
                       is_verdict(metric->middle[SIDE_OLD], VERDICT_WARN);
    bool passes_now = is_verdict(metric->middle[SIDE_NEW], VERDICT_PASS);
    return was_finding && passes_now ? CHANGE_IMPROVED : CHANGE_CHANGED;
}

/* Whether the gap between the two sides is wider than both of them together. Chance all but never
 * does that, though a test of ranks cannot tell it from sides that only just miss each other. */
static bool sides_are_far_apart(const Metric *metric) {
    const Numbers *old = &metric->values[SIDE_OLD], *new = &metric->values[SIDE_NEW];
    double old_most = old->at[old->n - 1], new_most = new->at[new->n - 1];
    double gap = fmax(new->at[0] - old_most, old->at[0] - new_most);
    return gap > (old_most - old->at[0]) + (new_most - new->at[0]);
}

static bool may_be_chance(const Metric *metric, double threshold) {
    return metric->p > threshold && !(metric->p <= SIGNIFICANCE && sides_are_far_apart(metric));
}

static Change judge(const Comparison *comparison, const Metric *metric, double threshold) {
    double old = metric->middle[SIDE_OLD], new = metric->middle[SIDE_NEW];
    if (isnan(new))
        return CHANGE_VANISHED;
    if (metric->kind == METRIC_VERDICT && (!isnan(old) || is_verdict(new, VERDICT_FAIL)))
        return judge_verdict(metric);
    if (isnan(old))
        return CHANGE_NEW;
    if (!has_moved(comparison, metric, old, new))
        return CHANGE_SAME;
    bool is_worse = metric->worse == WORSE_UP ? new > old : new < old;
    bool rose_from_zero = metric->kind == METRIC_VALUE && metric->worse == WORSE_UP && is_worse &&
                          count_equal(metric, SIDE_OLD, 0) == metric->values[SIDE_OLD].n;
    if (may_be_chance(metric, threshold) && !rose_from_zero)
        return CHANGE_NOISE;
    if (metric->worse == WORSE_NEITHER || (is_worse && metric->only_informs))
        return CHANGE_CHANGED;
    return is_worse ? CHANGE_REGRESSION : CHANGE_IMPROVED;
}

/* Intervals, then tests, then rules. Within one name and part, percentiles come before the share,
 * and the verdict before values. */
static int by_name(const void *left, const void *right) {
    const Metric *a = *(Metric *const *)left, *b = *(Metric *const *)right;
    if (metric_is_of_rule(a) != metric_is_of_rule(b))
        return metric_is_of_rule(a) ? 1 : -1;
    int order = COMPARE(a->kind == METRIC_TEST, b->kind == METRIC_TEST);
    if (!order)
        order = str_compare(a->name, b->name);
    if (!order)
        order = str_compare(a->topic, b->topic);
    if (!order)
        order = str_compare(a->part, b->part);
    if (!order)
        order = COMPARE(a->kind, b->kind);
    if (!order)
        order = str_compare(a->measure, b->measure);
    return order;
}

/* Two traces that show no hang have that in common. */
static bool have_something_in_common(const Comparison *comparison) {
    bool shows_hangs[SIDE_COUNT] = {false, false};
    VEC_EACH (Metric *const, metric, comparison->metrics)
        if (!isnan((*metric)->middle[SIDE_OLD] + (*metric)->middle[SIDE_NEW]))
            return true;
    VEC_EACH (const Run, run, comparison->runs)
        shows_hangs[run->side] |= !run->skipped && run_shows_hangs(run);
    return shows_hangs[SIDE_OLD] && shows_hangs[SIDE_NEW];
}

void comparison_judge(Comparison *comparison) {
    comparison_choose_runs(comparison);
    if (!comparison->obstacle && comparison->control)
        comparison_apply_control(comparison);
    if (comparison->obstacle)
        return;
    comparison_gather(comparison);
    VEC_EACH (Metric *, metric, comparison->metrics)
        measure(comparison, *metric);
    for (int family = 0; family < 2 * METRIC_KIND_COUNT; family++) {
        double threshold = p_threshold(comparison, family);
        VEC_EACH (Metric *, metric, comparison->metrics)
            if (family_of(*metric) == family)
                (*metric)->change = judge(comparison, *metric, threshold);
    }
    comparison_judge_freezes(comparison);
    VEC_SORT(comparison->metrics, by_name);
    if (!have_something_in_common(comparison)) {
        comparison->obstacle = format_new("the two sides have no interval or rule in common");
        return;
    }
    comparison_find_lacks(comparison);
    comparison_find_growth(comparison);
}

static bool is_other_change(Change change) {
    return change == CHANGE_CHANGED || change == CHANGE_NEW || change == CHANGE_VANISHED;
}

static bool has_grown_shares(const Comparison *comparison, Compared subject) {
    const Growth *growth = comparison_growth_of(comparison, subject.at[0]);
    return growth && growth->is_in_shares && growth->functions.n;
}

Change subject_change(const Comparison *comparison, Compared subject) {
    if (subject_has(subject, CHANGE_REGRESSION))
        return CHANGE_REGRESSION;
    if (subject_has(subject, CHANGE_IMPROVED))
        return CHANGE_IMPROVED;
    VEC_EACH (Metric *const, metric, subject)
        if (is_other_change((*metric)->change))
            return CHANGE_CHANGED;
    return has_grown_shares(comparison, subject) ? CHANGE_CHANGED : CHANGE_SAME;
}

bool subject_fails(const Comparison *comparison, Compared subject) {
    Change change = subject_change(comparison, subject);
    if (change != CHANGE_CHANGED || comparison->strictness.fail_on != FAIL_ON_WARN)
        return change == CHANGE_REGRESSION;
    VEC_EACH (Metric *const, metric, subject)
        if (is_other_change((*metric)->change) && !(*metric)->only_informs)
            return true;
    return has_grown_shares(comparison, subject);
}

size_t comparison_count(const Comparison *comparison, Change change) {
    size_t count = 0;
    for (Compared subject = {0}; !comparison->obstacle && next_subject(comparison, &subject);)
        count += subject_change(comparison, subject) == change ? 1 : 0;
    return count;
}

Status comparison_status(const Comparison *comparison) {
    if (comparison->obstacle)
        return STATUS_UNKNOWN;
    for (Compared subject = {0}; next_subject(comparison, &subject);)
        if (subject_fails(comparison, subject))
            return STATUS_FAILED;
    return comparison_is_refused(comparison) ? STATUS_UNKNOWN : STATUS_OK;
}

const char *const change_names[] = {
    [CHANGE_SAME] = "same",
    [CHANGE_NOISE] = "noise",
    [CHANGE_CHANGED] = "changed",
    [CHANGE_IMPROVED] = "improved",
    [CHANGE_NEW] = "new",
    [CHANGE_VANISHED] = "vanished",
    [CHANGE_REGRESSION] = "regression",
};

const char *comparison_verdict(const Comparison *comparison) {
    if (comparison_count(comparison, CHANGE_REGRESSION))
        return "regression";
    if (comparison_status(comparison) == STATUS_UNKNOWN)
        return "unknown";
    if (comparison_count(comparison, CHANGE_IMPROVED) && comparison_status(comparison) == STATUS_OK)
        return "improved";
    return comparison_count(comparison, CHANGE_CHANGED) || comparison->lacks.n ? "changed" : "same";
}

double metric_relative_change(const Metric *metric) {
    return metric->kind == METRIC_VERDICT || metric->kind == METRIC_FREEZE
               ? NAN
               : (metric->middle[SIDE_NEW] - metric->middle[SIDE_OLD]) /
                     fabs(metric->middle[SIDE_OLD]);
}
