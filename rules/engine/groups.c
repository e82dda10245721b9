#include "rules/engine/groups.h"

#include "rules/engine/gaps.h"
#include "rules/engine/judge.h"
#include "rules/engine/offenders.h"

static void keep_bytes(RuleState *state, Group *group, size_t before, size_t after) {
    group->bytes += after - before;
    state->shared->group_bytes += after - before;
}

void groups_start(RuleState *state) {
    state->settled_ns = -2 * TIME_LIMIT_NS;
    state->next_window_ns = state->settled_ns;
    if (state->rule->grouped && !rule_has_per(state->rule))
        state->whole = period_new(NULL, state->settled_ns);
}

void groups_free(RuleState *state) {
    period_free(state, state->whole);
    VEC_EACH (Span *, span, state->per.open)
        period_free(state, (*span)->period);
    for (size_t i = 0; i < state->per.closed.n; i++)
        period_free(state, QUEUE_AT(Span *, &state->per.closed, i)->period);
    table_free(&state->groups);
}

Group *group_new(RuleState *state, Period *period, Env *env, uint64_t hash) {
    const Rule *rule = state->rule;
    Group *group = mem_zeroed(1, sizeof *group + rule->needs.aggregates.n * sizeof(Accumulator));
    group->period = period;
    if (period->last)
        period->last->next = group;
    else
        period->first = group;
    period->last = group;
    state->group_count++;
    if (!rule->by.n)
        return group;
    group->keys = mem_zeroed(rule->by.n, sizeof(Value));
    for (size_t i = 0; env && i < rule->by.n; i++) {
        group->keys[i] = value_keep(expr_eval(rule->by.at[i].expr, env));
        keep_bytes(state, group, 0, value_bytes(group->keys[i]));
    }
    table_add(&state->groups, &group->link, hash);
    return group;
}

/* NULL past the limit. */
static Group *group_for(RuleState *state, Period *period, Env *env) {
    if (!state->rule->by.n)
        return period->first ? period->first : group_new(state, period, env, 0);
    uint64_t hash = (uintptr_t)period;
    VEC_EACH (const Named, key, state->rule->by) {
        env->gap = (Gap){0};
        hash = value_hash(expr_eval(key->expr, env), hash);
        if (env->gap.kind)
            gaps_check_key(state, key->expr, *env);
    }
    Group *group = table_first(&state->groups, hash);
    if (group)
        return group;
    if (state->group_count < MOST_GROUPS && state->shared->group_bytes < MOST_GROUP_BYTES)
        return group_new(state, period, env, hash);
    state_count_capped(state, state->group_count < MOST_GROUPS ? PROBLEM_TOO_MUCH_TEXT
                                                               : PROBLEM_TOO_MANY_GROUPS);
    return NULL;
}

typedef struct {
    RuleState *state;
    const Candidate *candidate;
    bool counts, covers;
} Adding;

static void add_to_aggregate(RuleState *state, Group *group, size_t slot,
                             const Candidate *candidate, Env *env) {
    const Expr *aggregate = state->rule->needs.aggregates.at[slot];
    const Expr *condition = aggregate_condition(aggregate);
    Accumulator *accumulator = &group->accumulators[slot];
    env->gap = (Gap){0};
    double number = NAN;
    if (!condition || select_and_count(&state->conditions[slot], condition, env)) {
        size_t bytes = accumulator_bytes(accumulator, aggregate);
        number = accumulator_add(accumulator, aggregate, env,
                                 candidate->baselines ? candidate->baselines[slot] : NULL);
        keep_bytes(state, group, bytes, accumulator_bytes(accumulator, aggregate));
    }
    if (state->leanings && state->leanings[slot])
        offenders_consider(state, group, slot, candidate->record, number);
    if (env->gap.kind)
        gaps_check_aggregate(state, slot, *env);
    group->saw_hidden |= env->gap.kind == GAP_HIDDEN;
}

static void accumulate(RuleState *state, Group *group, const Candidate *candidate, Env *env) {
    Record *record = candidate->record, *anchor = group->anchor;
    bool is_slower = anchor && record_has_extent(record) &&
                     record->time_ns - record->start_ns > anchor->time_ns - anchor->start_ns;
    if (!anchor || is_slower) {
        group->anchor = record_keep_place(record);
        record_unref(anchor);
    }
    if (record_is_unended(record) && !state->rule->at_begin &&
        gaps_is_graver(state, record, group->unended)) {
        record_unref(group->unended);
        group->unended = record_outline(record);
    }
    size_t whole = state->rule->needs.aggregates.n;
    for (size_t slot = 0; slot < whole; slot++)
        add_to_aggregate(state, group, slot, candidate, env);
    if (state->leanings && state->leanings[whole])
        offenders_consider(state, group, whole, record, 1);
}

static void add_to_period(const Adding *adding, Period *period, bool counts) {
    RuleState *state = adding->state;
    const Candidate *candidate = adding->candidate;
    if (!counts && !adding->covers)
        return;
    Env env = candidate_env(state, candidate);
    env.per = period->interval;
    Group *group = group_for(state, period, &env);
    if (!group)
        return;
    if (counts)
        accumulate(state, group, candidate, &env);
    group->capped |= candidate->kind == CASE_CAPPED;
    if (!adding->covers)
        return;
    if (candidate->start_ns < period->settled_ns && period->settled_ns > period->start_ns) {
        group->capped = true;
        state_reach_limit(state, PROBLEM_BEYOND_HORIZON);
    }
    state->range_count -= group->covered.n;
    ranges_add(&group->covered, candidate->start_ns, candidate->record->time_ns);
    state->range_count += group->covered.n;
}

static bool add_to_span(void *context, Span *span) {
    const Adding *adding = context;
    add_to_period(adding, span->period,
                  adding->counts && adding->candidate->start_ns >= span->start_ns);
    return false;
}

void groups_add(RuleState *state, const Candidate *candidate, bool counts) {
    const Record *record = candidate->record;
    if (candidate->kind != CASE_JUDGE &&
        candidate->kind != CASE_CAPPED) { /* a timer that did not run out */
        if (candidate->kind != CASE_PENDING || !counts)
            return;
        judge_row(state, &(Subject){.kind = CASE_PENDING,
                                    .anchor = candidate->record,
                                    .start_ns = candidate->start_ns,
                                    .end_ns = candidate->end_ns});
        return;
    }
    Adding adding = {.state = state,
                     .candidate = candidate,
                     .counts = counts,
                     .covers = state->rule->needs.covered && record->time_ns > record->start_ns};
    if (state->whole)
        add_to_period(&adding, state->whole, counts);
    else
        track_find(&state->per, candidate->record, candidate->start_ns,
                   adding.covers ? record->time_ns - 1 : candidate->start_ns, add_to_span, &adding);
    if (!state->whole && candidate->start_ns <= state->per.forgotten_ns)
        state_count_capped(state, PROBLEM_BEYOND_HORIZON);
}
