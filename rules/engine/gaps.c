#include "rules/engine/gaps.h"

static void mark_deciding(RuleState *state, const Expr *expr, bool *labels) {
    if (!expr)
        return;
    if (expr->op == OP_LABEL)
        labels[expr->slot] = true;
    if (expr->op == OP_AGGREGATE)
        state->aggregate_decides[expr->slot] = true;
    for (size_t i = 0; i < expr->count; i++)
        mark_deciding(state, expr->args[i], labels);
}

void gaps_start(RuleState *state) {
    const Rule *rule = state->rule;
    bool *labels = mem_zeroed(rule->show.n, sizeof(bool));
    state->aggregate_decides = mem_zeroed(rule->needs.aggregates.n, sizeof(bool));
    state->env.ignores_unpaired = needs_builtin(&rule->needs, BUILTIN_PAIRING);
    mark_deciding(state, rule->need.expr, labels);
    mark_deciding(state, rule->warn.expr, labels);
    mark_deciding(state, rule->fail.expr, labels);
    mark_deciding(state, rule->incomplete.expr, labels);
    VEC_EACH (const Regress, regress, rule->regress)
        labels[regress->label] = true;
    /* A label reads only those above it. */
    for (size_t i = rule->show.n; i--;)
        if (labels[i])
            mark_deciding(state, rule->show.at[i].expr, labels);
    free(labels);
}

void gaps_free(RuleState *state) {
    VEC_EACH (MapEntry *, entry, state->unpaired.entries)
        record_unref((*entry)->value);
    map_free(&state->unpaired, NULL);
    free(state->aggregate_decides);
}

/* How long it is known to have lasted; INT64_MAX if no length could excuse it. */
static int64_t excusable_length_ns(const RuleState *state, const Record *interval) {
    const Input *input = state->shared->evidence->inputs.at[interval->input];
    if (interval->pairing == PAIRING_ORPHAN)
        return interval->time_ns - input->capture.first_ns;
    return interval->pairing == PAIRING_OPEN && interval->reach == REACH_EDGE
               ? interval->time_ns - interval->start_ns
               : INT64_MAX;
}

/* One that reaches nowhere was cut by a clock step, which is a doubt of the whole capture. */
static bool is_waived(const RuleState *state, const Record *interval) {
    return (interval->pairing == PAIRING_OPEN &&
            (interval->is_chain_link || interval->reach == REACH_NOTHING)) ||
           (state->rule->unfinished_passes && interval->pairing != PAIRING_ORPHAN);
}

bool gaps_excuse(const RuleState *state, const Record *interval) {
    const Record *longest = tables_slowest(state->shared->tables, interval->topic);
    int64_t length_ns = excusable_length_ns(state, interval);
    return is_waived(state, interval) ||
           (interval->reach == REACH_EDGE && length_ns < EDGE_GRACE_NS) ||
           (longest && length_ns < longest->time_ns - longest->start_ns);
}

bool gaps_is_graver(const RuleState *state, const Record *interval, const Record *other) {
    return !other || excusable_length_ns(state, interval) > excusable_length_ns(state, other);
}

void gaps_note_unpaired(RuleState *state, Record *interval) {
    if (!rule_decides(state->rule) || is_waived(state, interval))
        return;
    size_t key = 2 * interval->topic->index + (interval->pairing == PAIRING_ORPHAN);
    MapEntry *entry = map_put(&state->unpaired, KEY_OF(key));
    if (!gaps_is_graver(state, interval, entry->value))
        return;
    record_unref(entry->value);
    entry->value = record_outline(interval);
}

static void add_doubt(RuleState *state, const Gap *gap) {
    Evidence *evidence = state->shared->evidence;
    if (problem_list_count(result_problems(&state->result), gap_problem_kind(gap)))
        return;
    Problem problem = gap_problem(gap, &evidence->inputs);
    problem.place.rule = state->rule->id;
    problems_note(&evidence->problems, problem.kind, problem.place, str_of(problem.detail));
    free(problem.detail);
}

void gaps_note(RuleState *state, const Gap *gap) {
    if (gap->kind == GAP_UNPAIRED)
        gaps_note_unpaired(state, gap->record);
    else if (gap->kind != GAP_NONE && rule_decides(state->rule))
        add_doubt(state, gap);
}

Gap gap_in_condition(const Expr *condition, Env env) {
    env = env_distrusting_gaps(env);
    return expr_selects(condition, &env) == TRUTH_UNKNOWN ? env.gap : (Gap){0};
}

/* Equal values have equal hashes, so a masked one still groups as it should. */
void gaps_check_key(RuleState *state, const Expr *key, Env env) {
    env = env_distrusting_gaps(env);
    Value value = expr_eval(key, &env);
    if (!value.is_partial)
        return;
    bool is_masked = value.kind == VALUE_TEXT && str_starts(value.text, "<mask.hash");
    if (!is_masked)
        gaps_note(state, &env.gap);
}

static bool value_is_in_doubt(const Expr *aggregate, Env *env) {
    const Expr *value = aggregate_value(aggregate);
    if (!value)
        return false;
    if (aggregate->detail == AGG_FIRST || aggregate->detail == AGG_LAST)
        return expr_eval(value, env).is_partial;
    return isnan(expr_number(value, env));
}

void gaps_check_aggregate(RuleState *state, size_t slot, Env env) {
    if (!state->aggregate_decides[slot])
        return;
    const Expr *aggregate = state->rule->needs.aggregates.at[slot];
    const Expr *condition = aggregate_condition(aggregate);
    env = env_distrusting_gaps(env);
    Truth truth = condition ? expr_selects(condition, &env) : TRUTH_TRUE;
    if (truth == TRUTH_TRUE)
        env = env_distrusting_gaps(env);
    if (truth == TRUTH_UNKNOWN || (truth == TRUTH_TRUE && value_is_in_doubt(aggregate, &env)))
        gaps_note(state, &env.gap);
}

void gaps_settle(RuleState *state) {
    VEC_EACH (MapEntry *, entry, state->unpaired.entries)
        if (!gaps_excuse(state, (*entry)->value))
            add_doubt(state, &(Gap){.kind = GAP_UNPAIRED, .record = (*entry)->value});
}
