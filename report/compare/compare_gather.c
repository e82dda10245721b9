#include "report/compare/compare_gather.h"

#include <math.h>

#include "analyzer/base/quantity.h"
#include "analyzer/stats/series.h"
#include "report/compare/compare_runs.h"

/* With fewer occurrences, a p95 is one spike. */
enum { FEWEST_FOR_P95 = 100 };

/* Finds the metric that `metric` names, or adds a copy of it. */
static Metric *metric_for(Comparison *comparison, Metric metric) {
    Buf key = {0};
    buf_printf(&key, "%d\n%.*s\n%.*s\n%.*s\n%.*s", metric.kind, STR_ARG(metric.topic),
               STR_ARG(metric.name), STR_ARG(metric.part), STR_ARG(metric.measure));
    MapEntry *entry = map_put(&comparison->by_key, buf_str(&key));
    buf_free(&key);
    if (!entry->value) {
        entry->value = memcpy(ARENA_NEW(&comparison->arena, Metric), &metric, sizeof metric);
        VEC_PUSH(comparison->metrics, entry->value);
    }
    return entry->value;
}

static double scaled(const Run *run, const Metric *metric, double value) {
    return metric->is_duration ? value * run->time_scale : value;
}

/* A value of NAN was not measured, and is left out. */
static void add_value(Comparison *comparison, const Run *run, Metric metric, double value) {
    if (isnan(value))
        return;
    Metric *kept = metric_for(comparison, metric);
    kept->resolution = fmax(kept->resolution, metric.resolution);
    kept->only_informs |= metric.only_informs;
    if (metric.worse == WORSE_NEITHER)
        kept->worse = WORSE_NEITHER;
    ARENA_PUSH(&comparison->arena, kept->values[run->side], scaled(run, kept, value));
}

static void note_tokens(Comparison *comparison, Str name) {
    comparison_lack(comparison, HIDES_REGRESSION,
                    "%.*s has an outcome or a group that --redact hid, so it cannot be "
                    "compared; log it as one plain word, or store reports without --redact",
                    STR_ARG(name));
}

static void add_percentiles(Comparison *comparison, const Run *run, Metric metric,
                            const Json *numbers) {
    metric.kind = METRIC_PERCENTILE;
    metric.worse = WORSE_UP;
    metric.is_duration = true;
    metric.only_informs = comparison->gates_only_counts ||
                          (comparison->control && str_is(metric.name, comparison->control));
    metric.measure = STR("p50");
    add_value(comparison, run, metric, json_get_number(numbers, "p50Ms"));
    if (json_get_number(numbers, "count") < (double)FEWEST_FOR_P95) {
        metric.worse = WORSE_NEITHER;
        metric.only_informs = true;
    }
    metric.measure = STR("p95");
    add_value(comparison, run, metric, json_get_number(numbers, "p95Ms"));
}

static double count_of(const Json *outcome) {
    return json_get_number(outcome, "count") + fmax(json_get_number(outcome, "orphan"), 0);
}

static void add_interval(Comparison *comparison, const Run *run, const Json *interval) {
    Metric metric = {.topic = interval_topic(&comparison->arena, interval),
                     .name = json_get_text(interval, "name"),
                     .resolution = fmax(json_get_number(interval, "resolutionMs"), 0)};
    double total = 0;
    for (const Json *outcome = json_first(interval, "outcomes"); outcome; outcome = outcome->next)
        total += count_of(outcome);
    if (metric_is_of_hangs(&metric))
        add_value(comparison, run,
                  (Metric){.kind = METRIC_COUNT,
                           .topic = metric.topic,
                           .name = metric.name,
                           .measure = STR("count")},
                  json_get_number(interval, "count"));
    if (!json_first(interval, "outcomes"))
        add_percentiles(comparison, run, metric, interval);
    for (const Json *outcome = json_first(interval, "outcomes"); outcome; outcome = outcome->next) {
        if (!run_shows_clearly(run, outcome->key)) {
            note_tokens(comparison, metric.name);
            continue;
        }
        metric.part = str_is(outcome->key, "(none)") ? STR("") : outcome->key;
        add_percentiles(comparison, run, metric, outcome);
        add_value(comparison, run,
                  (Metric){.kind = METRIC_SHARE,
                           .topic = metric.topic,
                           .name = metric.name,
                           .part = outcome->key,
                           .measure = STR("share")},
                  count_of(outcome) / total);
    }
}

static Worse worse_named(Str direction) {
    if (str_is(direction, "up"))
        return WORSE_UP;
    return str_is(direction, "down") ? WORSE_DOWN : WORSE_NEITHER;
}

/* As the new side reported it, or NULL. */
static const Json *reported_rule(const Comparison *comparison, Str id) {
    VEC_EACH (const Run, run, comparison->runs) {
        if (run->side != SIDE_NEW || run->skipped)
            continue;
        for (const Json *rule = json_first(run->report, "rules"); rule; rule = rule->next)
            if (str_eq(json_get_text(rule, "id"), id))
                return rule;
    }
    return NULL;
}

/* A `regress` that -r gives holds over the new side's. */
static void direct(const Comparison *comparison, Metric *metric) {
    VEC_EACH (Rule *const, rule, comparison->rules->rules) {
        VEC_EACH (const Regress, regress, (*rule)->regress) {
            if (!str_eq((*rule)->id, metric->name) ||
                !str_eq((*rule)->show.at[regress->label].name, metric->measure))
                continue;
            metric->worse = regress->is_up ? WORSE_UP : WORSE_DOWN;
            metric->is_total = regress->is_total;
            metric->is_duration = (*rule)->show.at[regress->label].expr->time_power == 1;
            metric->only_informs = comparison->gates_only_counts && regress->is_timed;
            return;
        }
    }
    const Json *reported = reported_rule(comparison, metric->name);
    const Json *direction = member_named(reported, "regress", metric->measure);
    const Json *range = member_named(reported, "ranges", metric->measure);
    metric->worse = direction ? worse_named(direction->text) : WORSE_NEITHER;
    metric->is_total = json_get_bool(range, "total");
    metric->is_duration = json_get_bool(range, "duration");
    metric->only_informs = comparison->gates_only_counts && json_get_bool(range, "timed");
}

/* A `per` rule has many rows with one key, so a run gives each label's worst value. */
static void add_worst(Comparison *comparison, const Run *run, Metric metric, double value) {
    if (isnan(value))
        return;
    Metric *kept = metric_for(comparison, metric);
    Numbers *values = &kept->values[run->side];
    if (!kept->last_run)
        direct(comparison, kept);
    value = scaled(run, kept, value);
    if (kept->last_run != run)
        ARENA_PUSH(&comparison->arena, *values, value);
    kept->last_run = run;
    double *worst = &values->at[values->n - 1];
    *worst = kept->worse == WORSE_DOWN ? fmin(*worst, value) : fmax(*worst, value);
}

/* The report's ranges cover the rows that it left out too. False if it skipped a group. */
static bool add_rule_values(Comparison *comparison, const Run *run, const Metric *verdict,
                            const Json *rule) {
    bool took_all = true;
    Metric metric = {.kind = METRIC_VALUE, .name = verdict->name, .verdict = verdict};
    for (const Json *row = json_first(rule, "rows"); row; row = row->next) {
        metric.part = members_text(&comparison->arena, json_first(row, "by"));
        if (!run_shows_clearly(run, metric.part)) {
            if (json_get(rule, "regress"))
                note_tokens(comparison, verdict->name);
            took_all = false;
            continue;
        }
        for (const Json *value = json_first(row, "values"); value; value = value->next) {
            metric.measure = value->key;
            if (value->kind == JSON_NUMBER)
                add_worst(comparison, run, metric, number_in(value->text));
        }
    }
    for (const Json *range = json_first(rule, "ranges"); range && !metric.part.n;
         range = range->next) {
        metric.measure = range->key;
        add_worst(comparison, run, metric, json_get_number(range, "min"));
        add_worst(comparison, run, metric, json_get_number(range, "max"));
    }
    return took_all;
}

static bool lists_all_rows(const Json *rule) {
    double unlisted = 0;
    for (const Json *count = json_first(rule, "counts"); count; count = count->next)
        unlisted += number_in(count->text);
    for (const Json *row = json_first(rule, "rows"); row; row = row->next)
        unlisted--;
    return unlisted == 0;
}

/* A report of the first release lists no doubts, so it vouches for nothing. */
static bool is_doubted(const Run *run, Str id) {
    const Json *doubts = json_get(json_get(run->report, "health"), "doubts");
    if (!doubts)
        return run->side == SIDE_OLD;
    for (const Json *doubt = doubts->first; doubt; doubt = doubt->next)
        if (str_eq(json_get_text(doubt, "rule"), id))
            return true;
    return false;
}

static void add_rule(Comparison *comparison, const Run *run, const Json *rule) {
    Str id = json_get_text(rule, "id");
    if (comparison_ignores(comparison, id))
        return;
    Metric *verdict = metric_for(
        comparison, (Metric){.kind = METRIC_VERDICT, .name = id, .measure = STR("verdict")});
    int rank = str_index(json_get_text(rule, "verdict"), verdict_names);
    if (rank < 0)
        rank = VERDICT_UNKNOWN;
    ARENA_PUSH(&comparison->arena, verdict->values[run->side], rank);
    if (add_rule_values(comparison, run, verdict, rule) && rank != VERDICT_UNKNOWN &&
        lists_all_rows(rule))
        verdict->whole_runs[run->side]++;
    verdict->has_regress |= json_get(rule, "regress") != NULL;
    bool is_skipped = json_get_bool(rule, "skipped");
    if (!is_skipped && (rank == VERDICT_UNKNOWN || is_doubted(run, id)))
        verdict->doubted_runs[run->side]++;
    if (run->side == SIDE_OLD)
        return;
    verdict->is_skipped |= is_skipped;
    verdict->is_gate |= json_get_bool(rule, "gates");
}

static void add_test(Comparison *comparison, const Run *run, const Json *test) {
    static const char *const times[] = {"s", "ms", NULL};
    static const char *const amounts[] = {"kB", "kI", NULL}; /* no machine's speed changes them */
    Str unit = json_get_text(test, "unit");
    if (!json_first(test, "values") || comparison_ignores(comparison, json_get_text(test, "test")))
        return;
    Metric *metric =
        metric_for(comparison, (Metric){.kind = METRIC_TEST,
                                        .topic = STR("xctest"),
                                        .name = json_get_text(test, "test"),
                                        .part = unit,
                                        .measure = json_get_text(test, "metric"),
                                        .worse = worse_named(json_get_text(test, "regress")),
                                        .is_duration = str_index(unit, times) >= 0,
                                        .only_informs = comparison->gates_only_counts &&
                                                        str_index(unit, amounts) < 0});
    Series iterations = {0};
    for (const Json *value = json_first(test, "values"); value; value = value->next) {
        double number = number_in(value->text);
        if (isnan(number))
            continue;
        series_add(&iterations, number);
        ARENA_PUSH(&comparison->arena, metric->iterations[run->side], scaled(run, metric, number));
    }
    add_value(comparison, run, *metric, series_percentile(&iterations, 50));
    series_free(&iterations);
}

static void add_run(Comparison *comparison, const Run *run) {
    for (const Json *interval = json_first(run->report, "intervals"); interval;
         interval = interval->next)
        if (!comparison_leaves_out(comparison, interval))
            add_interval(comparison, run, interval);
    for (const Json *test = json_first(run->report, "metrics"); test; test = test->next)
        add_test(comparison, run, test);
    for (const Json *rule = json_first(run->report, "rules"); rule; rule = rule->next)
        add_rule(comparison, run, rule);
    add_value(comparison, run,
              (Metric){.kind = METRIC_SHARE,
                       .topic = STR(SAMPLE_TOPIC),
                       .name = STR(MAIN_THREAD),
                       .part = STR("busy"),
                       .measure = STR("share")},
              json_get_number(json_get(run->report, "profile"), "busyShare"));
}

void comparison_gather(Comparison *comparison) {
    VEC_EACH (const Run, run, comparison->runs)
        if (!run->skipped)
            add_run(comparison, run);
}
