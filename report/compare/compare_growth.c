#include "report/compare/compare_growth.h"

#include <math.h>

#include "analyzer/model/cause_json.h"
#include "report/compare/compare_calls.h"
#include "report/compare/compare_runs.h"

enum { MOST_FUNCTIONS = 5 };
/* A callee with this much of the largest growth is named in place of its caller. */
#define CALLEE_SHARE 0.3
/* Of the first function's growth: the least that another must have. */
#define FURTHER_SHARE 0.1
/* Of the slowdown: what the functions must add up to, or they are not its cause. */
#define EXPLAINED_SHARE 0.25
#define LEAST_SHARE_GROWTH 0.05

/* The innermost call of `function` on the way to `call`, or NULL. */
static const Call *find_above(const Call *call, const Call *function) {
    while (call && call->identity != function->identity)
        call = call->caller;
    return call;
}

typedef struct {
    GrownFunction grown;
    double weighted_depth;
    const Call *last_added;
} Total;
typedef VEC(Total) Totals;

/* Each app function's time with its callees'. Recursion counts once. */
static Totals add_up(const Calls *calls) {
    Totals totals = {0};
    Map places = {0};
    VEC_EACH (Call *const, each, *calls) {
        const Call *leaf = *each;
        for (const Call *call = leaf; call; call = call->caller) {
            if (!call->is_app)
                continue;
            size_t place = map_place(&places, KEY_OF(call->identity));
            Total *total = VEC_SLOT(totals, place);
            if (total->last_added == leaf)
                continue;
            total->last_added = leaf;
            total->grown.place = call;
            total->grown.amount[leaf->side] += leaf->self;
            total->grown.growth += leaf->side == SIDE_NEW ? leaf->net : -leaf->net;
            if (leaf->side == SIDE_NEW)
                total->weighted_depth += leaf->self * (double)call->depth;
        }
    }
    map_free(&places, NULL);
    return totals;
}

static double mean_depth(const Total *total) {
    return total->weighted_depth / total->grown.amount[SIDE_NEW];
}

/* Of the functions that hold much of the growth, the one nearest the leaf. Zeroed if none does. */
static GrownFunction deepest_grown(const Calls *calls, double least, double tolerance) {
    Totals totals = add_up(calls);
    VEC_EACH (const Total, total, totals)
        least = fmax(least, total->grown.growth * CALLEE_SHARE);
    const Total *best = NULL;
    VEC_EACH (const Total, total, totals) {
        double growth = total->grown.growth;
        if (growth <= fmax(least, total->grown.amount[SIDE_OLD] * tolerance))
            continue;
        if (!best || mean_depth(total) > mean_depth(best))
            best = total;
    }
    GrownFunction function = best ? best->grown : (GrownFunction){0};
    free(totals.at);
    return function;
}

/* The function that `above` called on the way to `leaf`; empty for its own time. */
static Str callee_of(const Call *leaf, const Call *above) {
    while (leaf != above && leaf->caller != above)
        leaf = leaf->caller;
    return leaf == above ? (Str){0} : leaf->function;
}

/* Whether every line of the function that the old side saw is still seen. */
static bool lines_stand_still(const Calls *calls, const Call *function) {
    Map new_lines = {0};
    bool stand_still = true;
    VEC_EACH (Call *const, call, *calls)
        if ((*call)->side == SIDE_NEW && (*call)->identity == function->identity)
            map_put(&new_lines, KEY_OF((*call)->line));
    VEC_EACH (Call *const, call, *calls)
        if ((*call)->side == SIDE_OLD && (*call)->identity == function->identity)
            stand_still = stand_still && map_find(&new_lines, KEY_OF((*call)->line));
    map_free(&new_lines, NULL);
    return stand_still;
}

/* An edit moves the lines below it. Then what a line calls stands in for its number. */
static const Call *line_that_grew(const Calls *calls, const Call *function) {
    typedef struct {
        double growth, heaviest;
        const Call *place;
    } Part;
    VEC(Part) parts = {0};
    Map places = {0};
    bool by_line = lines_stand_still(calls, function);
    VEC_EACH (Call *const, each, *calls) {
        const Call *leaf = *each, *above = find_above(leaf, function);
        if (!above)
            continue;
        size_t place = map_place(&places, by_line ? KEY_OF(above->line) : callee_of(leaf, above));
        Part *part = VEC_SLOT(parts, place);
        part->growth += leaf->side == SIDE_NEW ? leaf->self : -leaf->self;
        if (leaf->side == SIDE_NEW && leaf->self > part->heaviest) {
            part->heaviest = leaf->self;
            part->place = above;
        }
    }
    Part best = {.place = function};
    VEC_EACH (const Part, part, parts)
        if (part->place && part->growth > best.growth)
            best = *part;
    free(parts.at);
    map_free(&places, NULL);
    return best.place;
}

static Suspect suspect_of(const Call *call) {
    return (Suspect){.function = call->function,
                     .image = call->image,
                     .file = call->file,
                     .line = call->line,
                     .code = call->is_app ? CODE_APP : CODE_SYSTEM,
                     .share = 1};
}

/* As a new report gives it, if the function is a culprit there. */
static const Json *reported_cause(const Comparison *comparison, Str name, Str function) {
    VEC_EACH (const Run, run, comparison->runs) {
        const Json *cause = json_first(run->report, "causes");
        for (; cause && run->side == SIDE_NEW && !run->skipped; cause = cause->next)
            if (str_eq(json_get_text(cause, "name"), name) &&
                str_eq(json_get_text(cause, "function"), function))
                return cause;
    }
    return NULL;
}

static Cause cause_at(Comparison *comparison, Str name, const Call *place) {
    Cause reported =
        cause_from_json(reported_cause(comparison, name, place->function), &comparison->arena);
    Cause cause = {.blame.culprit = suspect_of(place),
                   .waits_for = reported.waits_for,
                   .is_deadlock = reported.is_deadlock};
    Suspect *frames = arena_alloc(&comparison->arena, LONGEST_PATH * sizeof *frames);
    size_t first = LONGEST_PATH;
    for (const Call *call = place; call && first; call = call->caller)
        if (call->is_app)
            frames[--first] = suspect_of(call);
    cause.blame.path = (CallPath){frames + first, LONGEST_PATH - first};
    if (cause.blame.path.n > 1)
        cause.blame.callers[cause.blame.caller_count++] = frames[LONGEST_PATH - 2];
    return cause;
}

static int most_growth_first(const void *left, const void *right) {
    const GrownFunction *a = left, *b = right;
    return COMPARE(b->growth, a->growth);
}

/* Each function that is named takes its calls with it, so no time is counted twice. Gives how much
 * they grew together. */
static double name_functions(Comparison *comparison, Growth *growth, double least) {
    Calls rest = {0};
    double explained = 0;
    VEC_EACH (Call *, call, growth->calls)
        VEC_PUSH(rest, *call);
    while (growth->functions.n < MOST_FUNCTIONS) {
        GrownFunction function = deepest_grown(&rest, least, comparison->tolerance);
        if (!function.place)
            break;
        function.place = line_that_grew(&rest, function.place);
        function.is_on_other_thread = growth->is_of_other_threads;
        function.cause = cause_at(comparison, growth->name, function.place);
        ARENA_PUSH(&comparison->arena, growth->functions, function);
        explained += function.growth;
        least = fmax(least, function.growth * FURTHER_SHARE);
        size_t kept = 0;
        VEC_EACH (Call *, call, rest)
            if (!find_above(*call, function.place))
                rest.at[kept++] = *call;
        rest.n = kept;
    }
    free(rest.at);
    VEC_SORT(growth->functions, most_growth_first);
    return explained;
}

static bool sides_share_a_function(const Calls *calls) {
    Map old = {0};
    bool share = !calls->n;
    VEC_EACH (Call *const, call, *calls)
        if ((*call)->side == SIDE_OLD)
            map_put(&old, KEY_OF((*call)->identity));
    VEC_EACH (Call *const, call, *calls)
        share |= (*call)->side == SIDE_NEW && map_find(&old, KEY_OF((*call)->identity));
    map_free(&old, NULL);
    return share;
}

static Growth explain(Comparison *comparison, Growth growth) {
    double slowdown_ms = growth_read_calls(comparison, &growth);
    if (isnan(slowdown_ms)) {
        growth.why_none = "to see which code grew, store both sides with this release, from "
                          "`spwatch trace` with the Time Profiler";
    } else if (growth.is_in_shares) {
        name_functions(comparison, &growth, LEAST_SHARE_GROWTH);
        if (!growth.functions.n && !sides_share_a_function(&growth.calls))
            comparison_lack(comparison, HIDES_REGRESSION,
                            "the two sides have no function in common, and none of the app's grew; "
                            "read each with `spwatch stacks`");
    } else if (slowdown_ms <= 0 ||
               name_functions(comparison, &growth, slowdown_ms * FURTHER_SHARE) <
                   slowdown_ms * EXPLAINED_SHARE) {
        growth.functions.n = 0;
        growth.why_none = "no named function of the app's grew by enough to explain it; look at "
                          "waits, system code and missing symbols in `spwatch report`";
    }
    return growth;
}

/* Work that never stops takes longer in a longer interval, but no larger a share of it. */
static bool takes_larger_share(const Growth *growth, const GrownFunction *function) {
    return function->amount[SIDE_NEW] / growth->length[SIDE_NEW] >=
           function->amount[SIDE_OLD] / growth->length[SIDE_OLD] + LEAST_SHARE_GROWTH;
}

static Growth explain_on_all_threads(Comparison *comparison, Growth asked) {
    Growth own = explain(comparison, asked);
    asked.is_of_other_threads = true;
    Growth other = own.is_in_shares ? asked : explain(comparison, asked);
    if (!own.functions.n)
        return other.functions.n ? other : own;
    VEC_EACH (const GrownFunction, function, other.functions)
        if (takes_larger_share(&other, function))
            ARENA_PUSH(&comparison->arena, own.functions, *function);
    own.functions.n = MIN_OF(own.functions.n, (size_t)MOST_FUNCTIONS);
    return own;
}

/* Also where durations only inform. */
static bool is_slower(const Metric *metric) {
    return metric->kind == METRIC_PERCENTILE && metric->worse == WORSE_UP &&
           (metric->change == CHANGE_REGRESSION ||
            (metric->change == CHANGE_CHANGED && metric->only_informs));
}

static bool has_slowed(Compared subject) {
    VEC_EACH (Metric *const, metric, subject)
        if (is_slower(*metric))
            return true;
    return false;
}

static Str most_slowed_outcome(Compared subject) {
    Str outcome = {0};
    double most_ms = 0;
    VEC_EACH (Metric *const, each, subject) {
        const Metric *metric = *each;
        double slowdown_ms = metric->middle[SIDE_NEW] - metric->middle[SIDE_OLD];
        if (is_slower(metric) && slowdown_ms > most_ms) {
            outcome = metric->part;
            most_ms = slowdown_ms;
        }
    }
    return outcome;
}

void comparison_find_growth(Comparison *comparison) {
    for (Compared subject = {0}; next_subject(comparison, &subject);) {
        const Metric *first = subject.at[0];
        Growth asked = {
            .topic = first->topic, .name = first->name, .outcome = most_slowed_outcome(subject)};
        asked.is_in_shares = str_is(first->topic, SAMPLE_TOPIC);
        if (asked.is_in_shares || has_slowed(subject))
            VEC_PUSH(comparison->growths, explain_on_all_threads(comparison, asked));
    }
}

const Growth *comparison_growth_of(const Comparison *comparison, const Metric *metric) {
    VEC_EACH (const Growth, growth, comparison->growths)
        if (!metric_is_of_rule(metric) && str_eq(growth->name, metric->name) &&
            str_eq(growth->topic, metric->topic))
            return growth;
    return NULL;
}
