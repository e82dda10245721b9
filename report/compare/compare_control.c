#include "report/compare/compare_control.h"

/* Past this, two machines do not differ by one factor in everything. */
#define LARGEST_RATIO 2.0

/* NULL unless the run has it, with a median above zero. */
static const Json *control_of(const Comparison *comparison, const Run *run) {
    for (const Json *interval = json_first(run->report, "intervals"); interval;
         interval = interval->next)
        if (str_is(json_get_text(interval, "name"), comparison->control) &&
            json_get_number(interval, "p50Ms") > 0)
            return interval;
    return NULL;
}

static double median_of_side(const Comparison *comparison, Side side) {
    Numbers medians = {0};
    VEC_EACH (const Run, run, comparison->runs)
        if (!run->skipped && run->side == side)
            VEC_PUSH(medians, json_get_number(control_of(comparison, run), "p50Ms"));
    numbers_sort(&medians);
    double median = median_of_sorted(medians.at, medians.n);
    free(medians.at);
    return median;
}

void comparison_apply_control(Comparison *comparison) {
    VEC_EACH (const Run, run, comparison->runs) {
        if (run->skipped || control_of(comparison, run))
            continue;
        comparison->obstacle = format_new(
            "the control, %s, has no duration in %s; name an interval that every run has",
            comparison->control, run->name);
        return;
    }
    double old_ms = median_of_side(comparison, SIDE_OLD);
    double ratio = median_of_side(comparison, SIDE_NEW) / old_ms;
    comparison->control_ratio = ratio;
    if (ratio > LARGEST_RATIO || ratio < 1 / LARGEST_RATIO)
        comparison->obstacle =
            format_new("the control, %s, took %.2f times as long, which is past a factor of two; "
                       "run both sides on one machine, or give --gate counts in its place",
                       comparison->control, ratio);
    VEC_EACH (Run, run, comparison->runs) {
        if (run->skipped)
            continue;
        const Json *control = control_of(comparison, run);
        double ms = json_get_number(control, "p50Ms");
        run->time_scale = old_ms / ms;
        comparison->control_step =
            fmax(comparison->control_step, json_get_number(control, "resolutionMs") / ms);
    }
}
