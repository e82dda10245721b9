/* The document of `compare`. */
#include <ctype.h>

#include "analyzer/base/number.h"
#include "analyzer/model/cause_text.h"
#include "report/compare/compare_figures.h"
#include "report/compare/compare_growth.h"
#include "report/compare/compare_judge.h"
#include "report/document/builders.h"
#include "report/document/cause_parts.h"

typedef enum { TABLE_INTERVALS, TABLE_TESTS, TABLE_RULES, TABLE_COUNT } MetricTable;

static void write_counts(Buf *out, const Comparison *comparison) {
    if (comparison->obstacle) {
        buf_printf(out, "nothing can be compared: %s", comparison->obstacle);
        return;
    }
    static const struct {
        Change change;
        const char *noun;
    } kinds[] = {{CHANGE_REGRESSION, "regression"},
                 {CHANGE_IMPROVED, "improvement"},
                 {CHANGE_CHANGED, "other change"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        size_t count = comparison_count(comparison, kinds[i].change);
        if (!count && kinds[i].change != CHANGE_REGRESSION)
            continue;
        buf_separate(out, ", ");
        write_counted(out, count, kinds[i].noun);
    }
    buf_printf(out, "; %zu old and %zu new runs, tolerance %g %%", comparison->compared[SIDE_OLD],
               comparison->compared[SIDE_NEW], comparison->tolerance * 100);
    if (comparison_is_refused(comparison))
        buf_adds(out, "; something is missing");
}

static Headline headline_of(Document *document, const Comparison *comparison) {
    const char *verdict = comparison_verdict(comparison);
    Headline headline = {.verdict = strcmp(verdict, "changed") ? VERDICT_PASS : VERDICT_INFO};
    if (comparison_status(comparison) != STATUS_OK)
        headline.verdict =
            comparison_status(comparison) == STATUS_FAILED ? VERDICT_FAIL : VERDICT_UNKNOWN;
    Buf text = {0};
    buf_adds(&text, "from ");
    write_tagged(&text, TEXT_SECRET, comparison->sides[SIDE_OLD]);
    buf_adds(&text, " to ");
    write_tagged(&text, TEXT_SECRET, comparison->sides[SIDE_NEW]);
    headline.aside = document_keep(document, &text);
    for (const char *c = verdict; *c; c++)
        buf_addc(&text, (char)toupper((unsigned char)*c));
    headline.word = document_keep(document, &text);
    write_counts(&text, comparison);
    headline.text = document_keep(document, &text);
    return headline;
}

static void write_unguarded(Buf *out, const Comparison *comparison) {
    size_t count = 0;
    VEC_EACH (Metric *const, metric, comparison->metrics)
        if ((*metric)->change == CHANGE_NEW && (*metric)->worse != WORSE_NEITHER &&
            (*metric)->kind != METRIC_PERCENTILE && !(*metric)->only_informs)
            count++;
    if (count)
        buf_printf(out,
                   "the old side lacks %zu of the values that could be a regression; unless they "
                   "are new, store it again with these rules and this release",
                   count);
}

static bool has_noise(const Comparison *comparison) {
    VEC_EACH (Metric *const, metric, comparison->metrics)
        if ((*metric)->change == CHANGE_NOISE)
            return true;
    return false;
}

/* What a reader should know about the runs. */
static void add_notes(Document *document, const Comparison *comparison) {
    Buf text = {0};
    if (!comparison->obstacle && !comparison_is_tested(comparison))
        buf_printf(&text, "noise is untested: that takes %d runs a side", FEWEST_RUNS_TO_TEST);
    document_add_text(document, ENTRY_NOTE, NULL, &text);
    if (!comparison->obstacle && comparison->control)
        buf_printf(&text,
                   "the control, %s, took %.2f times as long on the new side; each run's durations "
                   "are scaled to cancel that",
                   comparison->control, comparison->control_ratio);
    document_add_text(document, ENTRY_NOTE, NULL, &text);
    write_unguarded(&text, comparison);
    document_add_text(document, ENTRY_NOTE, NULL, &text);
    VEC_EACH (Metric *const, metric, comparison->metrics) {
        if (!(*metric)->has_regress || (*metric)->is_skipped ||
            (*metric)->middle[SIDE_NEW] != (double)VERDICT_UNKNOWN)
            continue;
        buf_adds(&text,
                 text.n ? ", " : "these rules are unknown, so their `regress` gates nothing: ");
        buf_add(&text, (*metric)->name);
    }
    document_add_text(document, ENTRY_NOTE, NULL, &text);
    if (has_noise(comparison))
        buf_adds(&text, "\"noise\" moved past the tolerance, but no more than these runs could by "
                        "chance; more runs would tell");
    document_add_text(document, ENTRY_NOTE, NULL, &text);
    VEC_EACH (const Run, run, comparison->runs) {
        if (run->skipped)
            buf_printf(&text, "%s: %s", run->name, run->skipped);
        if (run->skipped && run->labels.n)
            buf_printf(&text, " (%.*s)", STR_ARG(run->labels));
        document_add_text(document, ENTRY_NOTE, "not compared", &text);
    }
}

static void write_value(Buf *out, const Metric *metric, Side side) {
    double value = metric->middle[side];
    if (isnan(value))
        buf_addc(out, '-');
    else if (metric->kind == METRIC_VERDICT)
        buf_adds(out, verdict_names[(int)value]);
    else if (metric->kind == METRIC_PERCENTILE)
        write_measured(out, value, ms_to_ns(metric->resolution));
    else if (metric->kind == METRIC_SHARE)
        buf_printf(out, "%.1f %%", value * 100);
    else
        write_rounded(out, value);
}

static void metric_describe(Buf *out, const Metric *metric) {
    bool is_test = metric->kind == METRIC_TEST;
    buf_add(out, metric->measure);
    if (metric->part.n)
        buf_printf(out, is_test ? " in %.*s" : " of %.*s", STR_ARG(metric->part));
    buf_adds(out, " from ");
    write_value(out, metric, SIDE_OLD);
    buf_adds(out, " to ");
    write_value(out, metric, SIDE_NEW);
    if (isfinite(metric_relative_change(metric)))
        buf_printf(out, " (%+.0f %%)", metric_relative_change(metric) * 100);
}

/* "p50 of echo from 100 ms to 160 ms (+60 %); ...", for each of its metrics that changed so. */
static void subject_describe(Buf *out, Compared subject, Change change) {
    enum { MOST_DESCRIBED = 3 };
    size_t count = 0;
    VEC_EACH (Metric *const, metric, subject) {
        if ((*metric)->change != change || (*metric)->kind == METRIC_FREEZE)
            continue;
        count++;
        if (count > MOST_DESCRIBED)
            continue;
        buf_adds(out, count > 1 ? "; " : "");
        metric_describe(out, *metric);
    }
    if (count > MOST_DESCRIBED)
        buf_printf(out, "; and %zu more", count - MOST_DESCRIBED);
}

/* "Lane.resort()  Lane.swift:19  from 10 ms to 70 ms each time" */
static void grown_describe(Buf *out, const Growth *growth, const GrownFunction *function) {
    buf_adds(out, function->is_on_other_thread ? "meanwhile, on another thread: " : "");
    suspect_describe(out, &function->cause.blame.culprit);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        double amount = fmax(function->amount[side], 0);
        buf_adds(out, side == SIDE_OLD ? "  from " : " to ");
        if (growth->is_in_shares)
            buf_printf(out, "%.0f %%", amount * 100);
        else
            write_duration(out, amount);
    }
    buf_adds(out, growth->is_in_shares ? " of its busy time" : " each time");
}

/* Its source is the first grown function that someone can open. */
static void add_slowdown(Document *document, Entry entry, const Growth *growth) {
    Buf text = {0};
    for (size_t i = 0; growth && i < growth->functions.n; i++) {
        const GrownFunction *function = &growth->functions.at[i];
        if (!entry.source.file.n)
            entry.source = source_of_cause(&function->cause);
        if (!document->room.isolates_findings)
            continue;
        grown_describe(&text, growth, function);
        document_add_detail(document, &entry, "grew", &text);
        entry_add_cause_details(document, &entry, &function->cause);
        if (!i)
            entry_add_code(document, &entry, &function->cause);
    }
    if (growth && document->room.isolates_findings)
        buf_adds(&text, growth->why_none);
    document_add_detail(document, &entry, NULL, &text);
    document_add(document, entry);
}

static void add_growth(Document *document, const Growth *growth) {
    Buf text = {0};
    VEC_EACH (const GrownFunction, function, growth->functions) {
        grown_describe(&text, growth, function);
        Entry entry = {.kind = ENTRY_CAUSE,
                       .verdict = VERDICT_INFO,
                       .label = STR("GREW"),
                       .name = growth->name,
                       .text = document_keep(document, &text),
                       .source = source_of_cause(&function->cause),
                       .check = document->checks.n};
        entry_add_cause_details(document, &entry, &function->cause);
        entry_add_code(document, &entry, &function->cause);
        document_add(document, entry);
    }
    buf_adds(&text, growth->why_none);
    document_add_text(document, ENTRY_REMARK, NULL, &text);
}

/* It is to get its text. */
static Entry entry_of_change(const Document *document, Str name, Change change) {
    Entry entry = {.kind = ENTRY_MEASURE,
                   .verdict = change == CHANGE_IMPROVED ? VERDICT_PASS : VERDICT_INFO,
                   .label = change == CHANGE_IMPROVED ? STR("BETTER") : STR("CHANGED"),
                   .name = name,
                   .check = document->checks.n};
    if (change == CHANGE_REGRESSION) {
        entry.kind = ENTRY_FINDING;
        entry.verdict = VERDICT_FAIL;
        entry.label = STR("WORSE");
    }
    return entry;
}

/* "new in 5 of 5 runs; the longest took 3 s" */
static void freeze_describe(Buf *out, const Comparison *comparison, const Metric *metric) {
    Side side = metric->middle[SIDE_NEW] > 0 ? SIDE_NEW : SIDE_OLD;
    bool is_hang = metric_is_of_hangs(metric);
    if (side == SIDE_NEW)
        buf_adds(out, is_hang ? (metric->is_beside_old ? "a new or far longer one" : "a new one")
                              : "now never ends,");
    else
        buf_adds(out, is_hang ? "gone; it was" : "now ends; it did not");
    buf_printf(out, " in %.0f of ", metric->middle[side]);
    write_counted(out, comparison->compared[side], side == SIDE_NEW ? "run" : "old run");
    if (!(metric->longest_ms > 0))
        return;
    buf_adds(out, is_hang ? ", for up to " : ", and was open for ");
    write_duration(out, metric->longest_ms);
}

static void add_freeze(Document *document, const Comparison *comparison, const Metric *metric) {
    Entry entry = entry_of_change(document, metric->name, metric->change);
    Buf text = {0};
    freeze_describe(&text, comparison, metric);
    entry.text = document_keep(document, &text);
    if (metric->cause) {
        bool is_certain = cause_certainty(metric->cause) == CERTAIN;
        cause_describe(&text, metric->cause);
        document_add_detail(document, &entry, is_certain ? "cause" : cause_label(metric->cause),
                            &text);
    }
    if (metric->cause && metric->middle[SIDE_NEW] > 0) {
        entry.source = source_of_cause(metric->cause);
        entry_add_cause_details(document, &entry, metric->cause);
        entry_add_code(document, &entry, metric->cause);
    }
    document_add(document, entry);
}

static void add_check(Document *document, const Comparison *comparison, Compared subject) {
    const Metric *first = subject.at[0];
    Check check = {.group = metric_is_of_rule(first) ? STR("rules") : first->topic,
                   .name = first->name};
    Buf text = {0};
    if (subject_change(comparison, subject) == CHANGE_CHANGED)
        subject_describe(&text, subject, CHANGE_VANISHED);
    check.state = text.n ? CHECK_SKIPPED : CHECK_PASSED;
    if (subject_fails(comparison, subject))
        check.state = CHECK_FAILED;
    if (check.state == CHECK_FAILED && !text.n)
        buf_adds(&text, "it changed");
    check.reason = document_keep(document, &text);
    VEC_PUSH(document->checks, check);
}

/* A spike, or a value that a rule only shows, has its place in the table. */
static bool has_telling_change(Compared subject) {
    VEC_EACH (Metric *const, metric, subject)
        if ((*metric)->change == CHANGE_CHANGED && !(*metric)->only_informs &&
            (*metric)->kind != METRIC_VALUE)
            return true;
    return false;
}

static void add_subject(Document *document, const Comparison *comparison, Compared subject) {
    const Growth *growth = comparison_growth_of(comparison, subject.at[0]);
    Change change = subject_change(comparison, subject);
    add_check(document, comparison, subject);
    VEC_EACH (Metric *const, metric, subject)
        if ((*metric)->kind == METRIC_FREEZE)
            add_freeze(document, comparison, *metric);
    Entry entry = entry_of_change(document, subject.at[0]->name, change);
    Buf text = {0};
    if (change != CHANGE_SAME &&
        (change != CHANGE_CHANGED || growth || has_telling_change(subject) ||
         subject_fails(comparison, subject)))
        subject_describe(&text, subject, change);
    entry.text = document_keep(document, &text);
    bool is_finding = entry.text.n && change == CHANGE_REGRESSION;
    if (entry.text.n)
        add_slowdown(document, entry, is_finding ? growth : NULL);
    if (growth && !(is_finding && document->room.isolates_findings))
        add_growth(document, growth);
}

static MetricTable table_of(const Metric *metric) {
    if (metric->kind == METRIC_TEST)
        return TABLE_TESTS;
    return metric_is_of_rule(metric) ? TABLE_RULES : TABLE_INTERVALS;
}

static Grid comparison_grid(const Comparison *comparison, MetricTable table) {
    static const char *const names[] = {
        [TABLE_INTERVALS] = "interval", [TABLE_TESTS] = "test", [TABLE_RULES] = "rule"};
    static const char *const parts[] = {
        [TABLE_INTERVALS] = "outcome", [TABLE_TESTS] = "unit", [TABLE_RULES] = "group"};
    Grid grid = {0};
    const Metric *previous = NULL;
    bool is_tested = comparison_is_tested(comparison) || table == TABLE_TESTS;
    grid_column(&grid, str_of(names[table]), false);
    grid_column(&grid, str_of(parts[table]), false);
    grid_column(&grid, STR("measure"), false);
    grid_column(&grid, STR("old"), true);
    grid_column(&grid, STR("new"), true);
    grid_column(&grid, STR("change"), true);
    if (is_tested)
        grid_column(&grid, STR("p"), true);
    grid_column(&grid, STR("result"), false);
    VEC_EACH (Metric *const, each, comparison->metrics) {
        const Metric *metric = *each;
        if (table_of(metric) != table)
            continue;
        bool same_name = previous && str_eq(previous->name, metric->name);
        Buf *name = grid_cell(&grid);
        if (!same_name || metric->change == CHANGE_REGRESSION)
            buf_add(name, metric->name);
        if (same_name && !str_eq(previous->topic, metric->topic))
            buf_printf(name, "%.*s [%.*s]", STR_ARG(name->n ? STR("") : metric->name),
                       STR_ARG(metric->topic));
        grid_text(&grid, metric->part);
        grid_text(&grid, metric->measure);
        write_value(grid_cell(&grid), metric, SIDE_OLD);
        write_value(grid_cell(&grid), metric, SIDE_NEW);
        Buf *change = grid_cell(&grid);
        if (isfinite(metric_relative_change(metric)))
            buf_printf(change, "%+.1f %%", metric_relative_change(metric) * 100);
        Buf *p = is_tested ? grid_cell(&grid) : NULL;
        if (p && !isnan(metric->p))
            buf_printf(p, "%.3f", metric->p);
        bool has_result = metric->change != CHANGE_SAME && !comparison->obstacle;
        grid_text(&grid, str_of(has_result ? change_names[metric->change] : ""));
        previous = metric;
    }
    return grid;
}

void document_build_comparison(Document *document, const Comparison *comparison) {
    document->author = "spwatch compare";
    document->subject = "compare";
    document->is_error = comparison_status(comparison) == STATUS_UNKNOWN;
    document->soundness = comparison->lacks.n ? EVIDENCE_INCOMPLETE : EVIDENCE_SOUND;
    document->headline = headline_of(document, comparison);
    add_notes(document, comparison);

    document_start_section(document, "");
    static const Change order[] = {CHANGE_REGRESSION, CHANGE_IMPROVED, CHANGE_CHANGED, CHANGE_SAME};
    for (size_t i = 0; i < COUNT_OF(order) && !comparison->obstacle; i++)
        for (Compared subject = {0}; next_subject(comparison, &subject);)
            if (subject_change(comparison, subject) == order[i])
                add_subject(document, comparison, subject);
    VEC_EACH (char *const, lack, comparison->lacks)
        document_add(document, (Entry){.kind = ENTRY_DOUBT,
                                       .verdict = VERDICT_UNKNOWN,
                                       .label = STR("MISSING"),
                                       .text = str_of(*lack)});
    Buf html = {0};
    if (document->room.has_figures)
        comparison_write_figures(&html, comparison);
    document_add_text(document, ENTRY_FIGURE, NULL, &html);
    document_start_section(document, "All measures");
    for (MetricTable table = 0; table < TABLE_COUNT; table++)
        document_add_table(document, comparison_grid(comparison, table));
}
