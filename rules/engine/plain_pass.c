#include "rules/engine/plain_pass.h"

#include "rules/engine/judgement.h"

/* The commonest condition is "duration > LIMIT". Gives a duration below which it is false. */
static double false_below_ms(const Expr *condition) {
    if (!condition)
        return INFINITY;
    if (condition->op != OP_GREATER && condition->op != OP_AT_LEAST)
        return -INFINITY;
    const Expr *measured = condition->args[0];
    const Expr *limit = condition->args[1];
    bool is_duration =
        measured->op == OP_FIELD && measured->detail == BUILTIN_DURATION && !measured->of_begin;
    double limit_ms = is_duration ? expr_constant_number(limit) : NAN;
    return isnan(limit_ms) ? -INFINITY : limit_ms;
}

void plain_pass_allow(RuleState *state, const Record *record) {
    const Rule *rule = state->rule;
    state->plain.input = record->input;
    if (state->plain.is_allowed || !rule_judges_each_alone(rule) || rule->show.n ||
        rule->need.expr || rule->incomplete.expr || state->watch.unseen.n ||
        state->shared->keeps_passing_rows)
        return;
    state->plain.is_allowed = true;
    state->plain.passes_below_ms =
        rule->where ? -INFINITY
                    : fmin(false_below_ms(rule->warn.expr), false_below_ms(rule->fail.expr));
}

bool plain_pass_evaluate(RuleState *state, Env *env) {
    const Rule *rule = state->rule;
    Truth selected = rule->where ? expr_selects(rule->where, env) : TRUTH_TRUE;
    bool passes = selected == TRUTH_TRUE && condition_test(&rule->fail, env) == TRUTH_FALSE &&
                  condition_test(&rule->warn, env) == TRUTH_FALSE;
    if (env->gap.kind || !(passes || selected == TRUTH_FALSE))
        return false;
    state->offered++;
    if (rule->where) {
        state->where.tried++;
        state->where.answered++;
    }
    if (passes)
        state->result.counts[VERDICT_PASS]++;
    return true;
}
