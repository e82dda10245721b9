#include "rules/engine/offenders.h"

/* The page marks them all, and the other formats name a few. */
enum { MOST_MARKED = 50000, MOST_IN_ALL_GROUPS = 200000 };

typedef struct Standouts {
    Heap kept; /* of Offender, the mildest first */
    Record *worst;
    double worst_weight;
} Standouts;

/* An aggregate whose value made a condition true. */
typedef struct {
    const Expr *aggregate;
    Leaning leaning;
    const Expr *limit; /* that the aggregate itself was compared with; or NULL */
} Blamed;

/* With no `env`, it finds all that could make the condition true. */
typedef struct {
    const Rule *rule;
    Env *env;
    VEC(Blamed) found;
} Search;

static Leaning opposite(Leaning leaning) {
    return leaning == LEANS_HIGH ? LEANS_LOW : LEANS_HIGH;
}

/* Too few records are the fault of none of them, but too small a share is that of the rest. */
static bool can_be_blamed(const Expr *aggregate, Leaning leaning, bool is_share) {
    switch (aggregate->detail) {
    case AGG_COUNT: return leaning == LEANS_HIGH || (is_share && aggregate_condition(aggregate));
    case AGG_SUM:
    case AGG_INCREASE: return leaning == LEANS_HIGH;
    case AGG_MIN:
    case AGG_MAX:
    case AGG_MEAN:
    case AGG_PERCENTILE: return true;
    default: return false;
    }
}

static bool counts_all(const Rule *rule, const Expr *expr) {
    if (expr->op == OP_LABEL)
        return counts_all(rule, rule->show.at[expr->slot].expr);
    return expr->op == OP_AGGREGATE && expr->detail == AGG_COUNT && !aggregate_condition(expr);
}

static void search_value(Search *search, const Expr *expr, Leaning leaning, const Expr *limit,
                         bool is_share) {
    if (expr->op == OP_LABEL) {
        search_value(search, search->rule->show.at[expr->slot].expr, leaning, limit, is_share);
    } else if (expr->op == OP_AGGREGATE) {
        if (can_be_blamed(expr, leaning, is_share))
            VEC_PUSH(search->found, (Blamed){expr, leaning, limit});
    } else if (expr->op == OP_DIVIDE) {
        search_value(search, expr->args[0], leaning, NULL, counts_all(search->rule, expr->args[1]));
    } else if (!op_is_comparison(expr->op)) {
        for (size_t i = 0; i < expr->count; i++) {
            bool lowers = expr->op == OP_NEGATE || (expr->op == OP_SUBTRACT && i);
            search_value(search, expr->args[i], lowers ? opposite(leaning) : leaning, NULL,
                         is_share || (lowers && counts_all(search->rule, expr->args[0])));
        }
    }
}

static void search_comparison(Search *search, const Expr *expr, bool is_true) {
    const Expr *left = expr->args[0], *right = expr->args[1];
    bool is_left_all = counts_all(search->rule, left),
         is_right_all = counts_all(search->rule, right);
    bool differ = op_is_equality(expr->op) && (expr->op == OP_UNEQUAL) == is_true;
    if (op_is_ordering(expr->op)) {
        bool is_above = (expr->op == OP_GREATER || expr->op == OP_AT_LEAST) == is_true;
        search_value(search, left, is_above ? LEANS_HIGH : LEANS_LOW, right, is_right_all);
        search_value(search, right, is_above ? LEANS_LOW : LEANS_HIGH, left, is_left_all);
    } else if (differ && (is_left_all || is_right_all)) {
        search_value(search, is_left_all ? right : left, LEANS_LOW, NULL, true);
    }
    if (differ && expr_constant_number(right) == 0) {
        search_value(search, left, LEANS_HIGH, NULL, false);
    }
}

static void search_condition(Search *search, const Expr *expr, bool is_true) {
    if (!expr ||
        (search->env && expr_truth(expr, search->env) != (is_true ? TRUTH_TRUE : TRUTH_FALSE)))
        return;
    if (expr->op == OP_LABEL)
        search_condition(search, search->rule->show.at[expr->slot].expr, is_true);
    else if (op_is_comparison(expr->op))
        search_comparison(search, expr, is_true);
    for (size_t i = 0;
         i < expr->count && (expr->op == OP_AND || expr->op == OP_OR || expr->op == OP_NOT); i++)
        search_condition(search, expr->args[i], expr->op == OP_NOT ? !is_true : is_true);
}

static bool reads_only_keys(const Rule *rule, const Expr *expr) {
    if (expr->op == OP_LABEL)
        return reads_only_keys(rule, rule->show.at[expr->slot].expr);
    for (size_t i = 0; i < expr->count; i++)
        if (!reads_only_keys(rule, expr->args[i]))
            return false;
    return expr->op != OP_AGGREGATE && expr->op != OP_SPAN && expr->op != OP_COVERED &&
           expr->op != OP_PER;
}

void offenders_start(RuleState *state) {
    const Rule *rule = state->rule;
    size_t whole = rule->needs.aggregates.n;
    if (!rule->grouped || (rule_has_per(rule) && !state->shared->observer.record) ||
        state->shared->is_alerting || !rule_judges(rule))
        return;
    Search search = {.rule = rule};
    state->leanings = mem_zeroed(whole + 1, sizeof *state->leanings);
    const Expr *conditions[] = {rule->warn.expr, rule->fail.expr};
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        search_condition(&search, conditions[i], true);
        if (conditions[i] && reads_only_keys(rule, conditions[i]))
            state->leanings[whole] = LEANS_HIGH;
    }
    VEC_EACH (const Blamed, blamed, search.found)
        state->leanings[blamed->aggregate->slot] = blamed->leaning;
    free(search.found.at);
}

void offenders_free(RuleState *state) {
    free(state->leanings);
}

static bool is_milder(const void *left, const void *right) {
    const Offender *a = left, *b = right;
    return a->weight != b->weight       ? a->weight < b->weight
           : a->start_ns != b->start_ns ? a->start_ns > b->start_ns
                                        : a->line > b->line;
}

/* The heavier is the worse. NAN if the record is no offender. */
static double weight_of(const RuleState *state, size_t slot, const Record *record, double number) {
    const Needs *needs = &state->rule->needs;
    bool is_high = state->leanings[slot] == LEANS_HIGH;
    int kind = slot < needs->aggregates.n ? needs->aggregates.at[slot]->detail : AGG_COUNT;
    if (kind == AGG_COUNT)
        return isnan(number) == is_high ? NAN : record_duration_ms(record);
    if ((kind == AGG_SUM || kind == AGG_INCREASE) && number <= 0)
        return NAN;
    return is_high ? number : -number;
}

void offenders_consider(RuleState *state, Group *group, size_t slot, Record *record,
                        double number) {
    double weight = weight_of(state, slot, record, number);
    if (isnan(weight))
        return;
    if (!group->standouts)
        group->standouts =
            mem_zeroed(state->rule->needs.aggregates.n + 1, sizeof *group->standouts);
    Standouts *standouts = &group->standouts[slot];
    Heap *kept = &standouts->kept;
    size_t most = state->shared->observer.record ? MOST_MARKED : MOST_NAMED_OFFENDERS;
    if (kept->n >= most || (kept->n && state->shared->offender_count >= MOST_IN_ALL_GROUPS)) {
        if (weight <= HEAP_AT(Offender, kept, 0).weight)
            return;
        heap_pop(kept);
        state->shared->offender_count--;
    }
    if (!standouts->worst || weight > standouts->worst_weight) {
        record_unref(standouts->worst);
        standouts->worst = record_keep_place(record);
        standouts->worst_weight = weight;
    }
    kept->size = sizeof(Offender);
    kept->before = is_milder;
    heap_push(kept,
              &(Offender){.topic = record->topic,
                          .stamp = record->stamp,
                          .start_ns = record->start_ns,
                          .end_ns = record->time_ns,
                          .file = record->line
                                      ? state->shared->evidence->inputs.at[record->input]->name
                                      : NULL,
                          .line = record->line,
                          .weight = weight});
    state->shared->offender_count++;
}

void offenders_free_group(RuleState *state, Group *group) {
    for (size_t slot = 0; group->standouts && slot <= state->rule->needs.aggregates.n; slot++) {
        state->shared->offender_count -= group->standouts[slot].kept.n;
        heap_free(&group->standouts[slot].kept);
        record_unref(group->standouts[slot].worst);
    }
    free(group->standouts);
}

static bool takes_all(const Blamed *blamed) {
    int kind = blamed->aggregate->detail;
    return kind == AGG_COUNT || kind == AGG_SUM || kind == AGG_INCREASE;
}

/* In `count() > 9 AND p95(duration) > 1s`, the first part only guards the second. */
static const Blamed *most_selective(const RuleState *state, const Group *group,
                                    const Search *search) {
    const Blamed *best = NULL;
    uint64_t fewest = UINT64_MAX;
    VEC_EACH (const Blamed, blamed, search->found) {
        size_t slot = blamed->aggregate->slot;
        uint64_t count = takes_all(blamed) && blamed->leaning == LEANS_HIGH
                             ? group->accumulators[slot].count
                             : 0;
        if (state->leanings[slot] == blamed->leaning && group->standouts[slot].worst &&
            count < fewest) {
            best = blamed;
            fewest = count;
        }
    }
    return best;
}

/* Every record past the limit of a maximum or a minimum would have been enough. */
static double least_weight(const Blamed *blamed, Env *env, double worst) {
    if (takes_all(blamed))
        return -INFINITY;
    bool is_high = blamed->leaning == LEANS_HIGH;
    bool is_by_limit = blamed->limit && blamed->aggregate->detail == (is_high ? AGG_MAX : AGG_MIN);
    double bound =
        value_least_number(expr_eval(is_by_limit ? blamed->limit : blamed->aggregate, env));
    double least = is_high ? bound : -bound;
    return fmin(is_by_limit ? nextafter(least, INFINITY) : least, worst);
}

static int worst_first(const void *a, const void *b) {
    return is_milder(a, b) ? 1 : -1;
}

void offenders_find(const RuleState *state, Subject *subject, const Expr *condition) {
    const Group *group = subject->env.group;
    if (!group || !group->standouts)
        return;
    Env env = subject->env;
    Search search = {.rule = state->rule, .env = &env};
    search_condition(&search, condition, true);
    const Blamed *blamed = most_selective(state, group, &search);
    const Standouts *standouts =
        &group->standouts[blamed ? blamed->aggregate->slot : state->rule->needs.aggregates.n];
    if (standouts->worst && (blamed || reads_only_keys(state->rule, condition))) {
        double least = blamed ? least_weight(blamed, &env, standouts->worst_weight) : -INFINITY;
        for (size_t i = 0; i < standouts->kept.n; i++)
            if (HEAP_AT(Offender, &standouts->kept, i).weight >= least)
                VEC_PUSH(subject->offenders, HEAP_AT(Offender, &standouts->kept, i));
        VEC_SORT(subject->offenders, worst_first);
        if (!rule_has_per(state->rule))
            subject_set_anchor(subject, standouts->worst);
    }
    free(search.found.at);
}
