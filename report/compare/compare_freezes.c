#include "report/compare/compare_freezes.h"

#include "analyzer/model/cause_json.h"
#include "analyzer/model/evidence.h"
#include "analyzer/model/hang.h"
#include "report/compare/compare_runs.h"
#include "report/wording.h"

/* Whatever its cause, a hang is another one if it is this many times the other side's longest. */
#define FAR_LONGER 2.0

/* One freeze, as the runs show it. */
typedef struct {
    Str topic, name;
    size_t runs[SIDE_COUNT];
    double count[SIDE_COUNT]; /* of its hangs, or of the paired intervals of its name */
    double least_ms[SIDE_COUNT], most_ms[SIDE_COUNT]; /* of each run's longest, scaled */
    double longest_ms;
    const Json *cause; /* of the longest; may be NULL */
    const Run *last_run;
} Freeze;
typedef VEC(Freeze) Freezes;

static Side other_side(Side side) {
    return side == SIDE_OLD ? SIDE_NEW : SIDE_OLD;
}

static Freeze *freeze_at(Freezes *freezes, size_t place) {
    if (place == freezes->n)
        VEC_PUSH(*freezes, (Freeze){.longest_ms = NAN, .least_ms = {NAN, NAN}});
    return &freezes->at[place];
}

static void count_freeze(Freeze *freeze, const Run *run, double longest_ms, const Json *cause) {
    freeze->runs[run->side] += freeze->last_run == run ? 0 : 1;
    freeze->last_run = run;
    freeze->least_ms[run->side] = fmin(freeze->least_ms[run->side], longest_ms * run->time_scale);
    freeze->most_ms[run->side] = fmax(freeze->most_ms[run->side], longest_ms * run->time_scale);
    if (!freeze->cause || (cause && longest_ms > freeze->longest_ms))
        freeze->cause = cause;
    freeze->longest_ms = fmax(freeze->longest_ms, longest_ms);
}

/* Once could be the machine. */
static bool recurs(const Comparison *comparison, const Freeze *freeze, Side side) {
    return freeze->runs[side] >= MIN_OF(comparison->compared[side], (size_t)2);
}

/* A control can show that it was the machine that took some work past the length of a hang. */
static bool is_by_machine(const Comparison *comparison, const Freeze *hangs, Side side) {
    return comparison->control && hangs->longest_ms >= STALL_MS && hangs->most_ms[side] < STALL_MS;
}

/* `side` has the freeze, and the other has not, or not so long. */
static Metric *add_metric(Comparison *comparison, const Freeze *freeze, Side side, Str measure) {
    Metric *metric = ARENA_NEW(&comparison->arena, Metric);
    *metric = (Metric){.kind = METRIC_FREEZE,
                       .worse = WORSE_UP,
                       .topic = freeze->topic,
                       .name = freeze->name,
                       .measure = measure,
                       .p = NAN,
                       .change = CHANGE_CHANGED,
                       .longest_ms = freeze->longest_ms};
    metric->middle[side] = (double)freeze->runs[side];
    if (recurs(comparison, freeze, side))
        metric->change = side == SIDE_NEW ? CHANGE_REGRESSION : CHANGE_IMPROVED;
    if (freeze->cause) {
        Cause *cause = ARENA_NEW(&comparison->arena, Cause);
        *cause = cause_from_json(freeze->cause, &comparison->arena);
        metric->cause = cause;
    }
    VEC_EACH (const Run, run, comparison->runs)
        metric->is_beside_old |=
            run->side == SIDE_OLD && run_interval(run, freeze->topic, freeze->name);
    VEC_PUSH(comparison->metrics, metric);
    return metric;
}

static double worst_ms(const Json *cause) {
    return json_get_number(json_get(cause, "worst"), "durationMs");
}

/* The cause of the run's longest interval of that name, if that lasted at least so long. */
static const Json *cause_of_longest(const Run *run, Str name, double least_ms) {
    const Json *longest = NULL;
    for (const Json *cause = json_first(run->report, "causes"); cause; cause = cause->next)
        if (str_eq(json_get_text(cause, "name"), name) && !(worst_ms(cause) < least_ms) &&
            (!longest || worst_ms(cause) > worst_ms(longest)))
            longest = cause;
    return longest;
}

static const Json *hangs_of(const Run *run) {
    return run_interval(run, STR(HANG_TOPIC), STR(HANG));
}

static double longest_of(const Json *interval) {
    return fmax(json_get_number(interval, "maxMs"), json_get_number(interval, "longestUnendedMs"));
}

typedef struct {
    double count, ms;
} HangLoad;

/* Of an average run. */
static HangLoad hang_load(const Comparison *comparison, Side side) {
    HangLoad load = {0};
    double runs = (double)comparison->compared[side];
    VEC_EACH (const Run, run, comparison->runs) {
        const Json *hangs = run->side == side ? hangs_of(run) : NULL;
        load.count +=
            (double)(json_get_count(hangs, "count") + json_get_count(hangs, "open")) / runs;
        load.ms += fmax(json_get_number(hangs, "sumMs"), 0) * run->time_scale / runs;
    }
    return load;
}

/* A table shows every hang. Anything less vouches only for what the same kind of input showed. */
static bool new_side_would_show_hangs(const Comparison *comparison) {
    unsigned needed = 0;
    VEC_EACH (const Run, run, comparison->runs)
        if (run->side == SIDE_OLD && hangs_of(run))
            needed |= run_hang_evidence(run) ? run_hang_evidence(run) : 1U << HANGS_FROM_TABLE;
    VEC_EACH (const Run, run, comparison->runs) {
        unsigned has = run_hang_evidence(run);
        if (run->side == SIDE_NEW && !run->skipped && !(has & 1U << HANGS_FROM_TABLE) &&
            (needed & ~has))
            return false;
    }
    return true;
}

static Freezes hangs_by_function(const Comparison *comparison) {
    Freezes freezes = {0};
    Map places = {0};
    VEC_EACH (const Run, run, comparison->runs) {
        const Json *cause = hangs_of(run) ? json_first(run->report, "causes") : NULL;
        for (; cause; cause = cause->next) {
            const Json *function = json_get(cause, "function");
            if (!str_is(json_get_text(cause, "name"), HANG) || !function ||
                function->kind != JSON_STRING)
                continue;
            Freeze *freeze = freeze_at(&freezes, map_place(&places, function->text));
            freeze->topic = STR(HANG_TOPIC);
            freeze->name = STR(HANG);
            freeze->count[run->side] += (double)json_get_count(cause, "count");
            count_freeze(freeze, run, worst_ms(cause), cause);
        }
    }
    map_free(&places, NULL);
    return freezes;
}

/* A function that was only renamed leaves the number of hangs as it was. Gives the longest of
 * those that it adds and that recur, or NAN. */
static double add_hangs_with_own_cause(Comparison *comparison, Freezes freezes, Side side) {
    double surplus =
        hang_load(comparison, side).count - hang_load(comparison, other_side(side)).count;
    double longest_ms = NAN;
    VEC_EACH (const Freeze, freeze, freezes) {
        bool adds = 2 * surplus >= freeze->count[side] / (double)comparison->compared[side];
        bool is_own =
            freeze->runs[other_side(side)]
                ? freeze->least_ms[side] > freeze->most_ms[other_side(side)] * FAR_LONGER &&
                      freeze->most_ms[other_side(side)] > 0
                : adds;
        if (!is_own || !recurs(comparison, freeze, side) || is_by_machine(comparison, freeze, side))
            continue;
        add_metric(comparison, freeze, side, STR("runs"))->part =
            json_get_text(freeze->cause, "function");
        longest_ms = fmax(longest_ms, fmax(freeze->longest_ms, 0));
    }
    return longest_ms;
}

/* Those of a side that are far longer than any of the other's, or all if that has none. */
static Freeze longer_hangs(const Comparison *comparison, Side side) {
    Freeze freeze = {.topic = STR(HANG_TOPIC), .name = STR(HANG), .longest_ms = NAN};
    double bar_ms = NAN;
    VEC_EACH (const Run, run, comparison->runs) {
        const Json *hangs = run->side == side ? NULL : hangs_of(run);
        double ms = longest_of(hangs);
        if (hangs)
            bar_ms = fmax(bar_ms, isnan(ms) ? INFINITY : ms * run->time_scale * FAR_LONGER);
    }
    VEC_EACH (const Run, run, comparison->runs) {
        const Json *hangs = run->side == side ? hangs_of(run) : NULL;
        double ms = longest_of(hangs);
        if (hangs && (isnan(bar_ms) || ms * run->time_scale > bar_ms))
            count_freeze(&freeze, run, ms, cause_of_longest(run, freeze.name, ms));
    }
    return freeze;
}

static void add_hangs_of_side(Comparison *comparison, Freezes by_function, Side side) {
    double named_ms = add_hangs_with_own_cause(comparison, by_function, side);
    Freeze longer = longer_hangs(comparison, side);
    if (longer.runs[side] && !is_by_machine(comparison, &longer, side) &&
        (isnan(named_ms) || longer.longest_ms > named_ms))
        add_metric(comparison, &longer, side, STR("runs"));
}

/* Fixing a short hang raises the median of those that are left, and adding one lowers it. */
static void spare_percentiles_of_hangs(Comparison *comparison) {
    bool has_risen = hang_load(comparison, SIDE_NEW).ms > hang_load(comparison, SIDE_OLD).ms;
    VEC_EACH (Metric *, metric, comparison->metrics)
        if (metric_is_of_hangs(*metric) &&
            (*metric)->change == (has_risen ? CHANGE_IMPROVED : CHANGE_REGRESSION))
            (*metric)->change = CHANGE_CHANGED;
}

static void judge_hangs(Comparison *comparison) {
    Freezes by_function = hangs_by_function(comparison);
    spare_percentiles_of_hangs(comparison);
    add_hangs_of_side(comparison, by_function, SIDE_NEW);
    if (new_side_would_show_hangs(comparison))
        add_hangs_of_side(comparison, by_function, SIDE_OLD);
    else if (longer_hangs(comparison, SIDE_OLD).runs[SIDE_OLD])
        comparison_lack(comparison, HIDES_REGRESSION,
                        "the new side might not show the old side's hangs; capture both alike, "
                        "with this release");
    free(by_function.at);
}

/* A report of an earlier release does not say what was excused. */
static bool never_ends(const Json *interval) {
    if (json_get(interval, "neverEnds"))
        return json_get_bool(interval, "neverEnds");
    return (json_get_count(interval, "open") || json_get_count(interval, "restarted")) &&
           !(json_get_number(interval, "longestUnendedMs") <= json_get_number(interval, "maxMs"));
}

static void judge_unended(Comparison *comparison) {
    Freezes freezes = {0};
    Places places = {0};
    VEC_EACH (const Run, run, comparison->runs) {
        const Json *interval = run->skipped ? NULL : json_first(run->report, "intervals");
        for (; interval; interval = interval->next) {
            if (comparison_leaves_out(comparison, interval))
                continue;
            Str name = json_get_text(interval, "name");
            Str topic = interval_topic(&comparison->arena, interval);
            Freeze *freeze =
                freeze_at(&freezes, places_put(&places, str_hash(name, str_hash(topic, 0))));
            freeze->topic = topic;
            freeze->name = name;
            freeze->count[run->side] += (double)json_get_count(interval, "count");
            double ms = json_get_number(interval, "longestUnendedMs");
            if (never_ends(interval))
                count_freeze(freeze, run, ms, cause_of_longest(run, name, ms));
        }
    }
    VEC_EACH (const Freeze, freeze, freezes) {
        Side side = freeze->runs[SIDE_NEW] ? SIDE_NEW : SIDE_OLD;
        bool is_regression = false;
        if (freeze->count[other_side(side)] == 0)
            continue;
        if (freeze->runs[side] && !freeze->runs[other_side(side)])
            is_regression = add_metric(comparison, freeze, side, STR(UNENDED_RUNS))->change ==
                            CHANGE_REGRESSION;
        if (!is_regression && freeze->runs[SIDE_NEW] > freeze->runs[SIDE_OLD])
            comparison_lack(comparison, HIDES_CHANGE,
                            "a \"%.*s\" never ended in %zu of the new runs, and in %zu of the old",
                            STR_ARG(freeze->name), freeze->runs[SIDE_NEW], freeze->runs[SIDE_OLD]);
    }
    free(freezes.at);
    places_free(&places);
}

void comparison_judge_freezes(Comparison *comparison) {
    if (!comparison_ignores(comparison, STR(HANG)))
        judge_hangs(comparison);
    judge_unended(comparison);
}
