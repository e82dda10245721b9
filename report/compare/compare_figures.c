#include "report/compare/compare_figures.h"

#include <math.h>

#include "analyzer/base/escape.h"
#include "analyzer/base/number.h"
#include "analyzer/base/quantity.h"
#include "analyzer/explain/knowledge.h"
#include "report/compare/compare_growth.h"
#include "report/compare/compare_runs.h"
#include "report/page/flame_data.h"
#include "report/page/page.h"

enum { MOST_CURVES = 60, MOST_RUNS_DRAWN = 20, CURVE_WIDTH = 300, CURVE_HEIGHT = 100 };

static void write_point(Buf *out, double share_of_width, int percent) {
    if (share_of_width >= 0)
        buf_printf(out, "%.1f,%d ", share_of_width * (double)CURVE_WIDTH, CURVE_HEIGHT - percent);
}

/* A report of the first release has no deciles. */
static void write_curve(Buf *out, Side side, const Json *interval, double longest_ms) {
    const Json *decile = json_first(interval, "decilesMs");
    buf_printf(out, "<polyline class=\"%s\" points=\"", side == SIDE_OLD ? "old" : "new");
    write_point(out, json_get_number(interval, "minMs") / longest_ms, 0);
    if (!decile)
        write_point(out, json_get_number(interval, "p50Ms") / longest_ms, 50);
    for (int percent = 10; decile && percent < 100; percent += 10) {
        write_point(out, number_in(decile->text) / longest_ms, percent);
        decile = decile->next;
    }
    write_point(out, json_get_number(interval, "p95Ms") / longest_ms, 95);
    write_point(out, json_get_number(interval, "p99Ms") / longest_ms, 99);
    write_point(out, json_get_number(interval, "maxMs") / longest_ms, 100);
    buf_adds(out, "\"/>");
}

static void write_grid_lines(Buf *out) {
    buf_printf(out, "<path d=\"M0 0H%dM0 %dH%dM0 %dH%dM0 0V%dM%d 0V%dM%d 0V%d\"/>", CURVE_WIDTH,
               CURVE_HEIGHT / 2, CURVE_WIDTH, CURVE_HEIGHT, CURVE_WIDTH, CURVE_HEIGHT,
               CURVE_WIDTH / 2, CURVE_HEIGHT, CURVE_WIDTH, CURVE_HEIGHT);
}

/* A line for each run: the share of intervals that had ended by each length. */
static void write_distributions(Buf *out, const Comparison *comparison, const Metric *metric) {
    double longest_ms = 0;
    size_t drawn[SIDE_COUNT] = {0};
    VEC_EACH (const Run, run, comparison->runs)
        longest_ms = fmax(longest_ms,
                          json_get_number(run_interval(run, metric->topic, metric->name), "maxMs"));
    if (longest_ms <= 0)
        return;
    buf_adds(out, "<figure class=\"curves\">");
    page_element(out, "figcaption", NULL, metric->name);
    buf_adds(
        out,
        "<div class=\"axis upright\"><span>100 %</span><span>50 %</span><span>0 %</span></div>");
    buf_printf(out,
               "<svg role=\"img\" aria-label=\"The old and new distributions; the table below has "
               "their figures\" viewBox=\"-2 -2 %d %d\">",
               CURVE_WIDTH + 4, CURVE_HEIGHT + 4);
    write_grid_lines(out);
    VEC_EACH (const Run, run, comparison->runs) {
        const Json *interval = run_interval(run, metric->topic, metric->name);
        if (interval && drawn[run->side]++ < MOST_RUNS_DRAWN)
            write_curve(out, run->side, interval, longest_ms);
    }
    buf_adds(out, "</svg><div class=\"axis\"><span>0</span><span>");
    write_duration(out, longest_ms / 2);
    buf_adds(out, "</span><span>");
    write_duration(out, longest_ms);
    buf_adds(out, "</span></div></figure>\n");
}

static void write_all_distributions(Buf *out, const Comparison *comparison) {
    size_t others = 0;
    Buf figures = {0};
    for (Compared subject = {0}; next_subject(comparison, &subject);)
        if (!metric_is_of_rule(subject.at[0]) && subject_has(subject, CHANGE_REGRESSION))
            write_distributions(&figures, comparison, subject.at[0]);
    for (Compared subject = {0}; next_subject(comparison, &subject);)
        if (!metric_is_of_rule(subject.at[0]) && !subject_has(subject, CHANGE_REGRESSION) &&
            others++ < MOST_CURVES)
            write_distributions(&figures, comparison, subject.at[0]);
    if (figures.n)
        buf_printf(
            out,
            "<h2>Distributions</h2>\n<p class=\"faint\">Each line is a run, and rises to the "
            "share of intervals that had ended by that length. Old runs are dashed. At most %d "
            "a side are drawn.</p>\n<div class=\"histograms\">%s</div>\n",
            MOST_RUNS_DRAWN, buf_cstr(&figures));
    buf_free(&figures);
    page_left_out(out, others - MIN_OF(others, (size_t)MOST_CURVES), "name",
                  "with no regression, only in the tables.");
}

static void write_growth(Buf *out, const Growth *growth) {
    if (!growth->calls.n)
        return;
    buf_adds(out, "<h2>What grew in ");
    escape_xml(out, growth->name);
    buf_adds(out, "</h2>\n");
    Str culprit = growth->functions.n ? growth->functions.at[0].place->function : (Str){0};
    FlameData flame =
        flame_open(out, NULL, growth->is_in_shares ? "share" : "ms", symbol_as_written(culprit),
                   STR("A report keeps only the app's heaviest calls, and the system function that "
                       "each called."));
    flame_add(&flame, 0, &(CallSite){.label = growth->name}, (double[FLAME_AMOUNTS]){0});
    VEC_EACH (Call *const, each, growth->calls) {
        const Call *call = *each;
        double amounts[FLAME_AMOUNTS] = {0};
        amounts[call->side == SIDE_NEW ? FLAME_OWN : FLAME_OLD] =
            round(fmax(call->self, 0) * 1e7) / 1e7;
        CallSite site = {.function = symbol_as_written(call->function),
                         .image = call->image,
                         .file = call->file,
                         .line = call->line,
                         .is_app = call->is_app};
        flame_add(&flame, call->depth + 1, &site, amounts);
    }
    flame_close(&flame);
}

void comparison_write_figures(Buf *out, const Comparison *comparison) {
    VEC_EACH (const Growth, growth, comparison->growths)
        write_growth(out, growth);
    write_all_distributions(out, comparison);
}
