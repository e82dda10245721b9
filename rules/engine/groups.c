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
static Group *group_by_keys(RuleState *state, Period *period, Env *env) {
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

static Env env_in(const RuleState *state, const Period *period, const Candidate *candidate) {
    Env env = candidate_env(state, candidate);
    env.per = period->interval;
    return env;
}

static Group *group_for(RuleState *state, Period *period, const Candidate *candidate) {
    Part *part = candidate->part;
    if (!state->rule->by.n)
        return period->first ? period->first : group_new(state, period, NULL, 0);
    if (part && part->group)
        return part->group;
    Env env = env_in(state, period, candidate);
    Group *group = group_by_keys(state, period, &env);
    if (part && part->has_one_group)
        part->group = group;
    return group;
}

typedef struct {
    RuleState *state;
    const Candidate *candidate;
    bool counts, covers;
} Adding;

/* This and the next give the number that the aggregate took, or NAN. */
static OUT_OF_LINE double add_by_trees(RuleState *state, Group *group, size_t slot,
                                       const Candidate *candidate) {
    const Expr *aggregate = state->rule->needs.aggregates.at[slot];
    const Expr *condition = aggregate_condition(aggregate);
    Accumulator *accumulator = &group->accumulators[slot];
    Env env = env_in(state, group->period, candidate);
    double number = NAN;
    if (!condition || select_and_note(&state->conditions[slot], condition, &env)) {
        size_t bytes = accumulator_bytes(accumulator, aggregate);
        number = accumulator_add(accumulator, aggregate, &env,
                                 candidate->baselines ? candidate->baselines[slot] : NULL);
        keep_bytes(state, group, bytes, accumulator_bytes(accumulator, aggregate));
    }
    if (env.gap.kind)
        gaps_check_aggregate(state, slot, env);
    group->saw_hidden |= env.gap.kind == GAP_HIDDEN;
    return number;
}

static double add_by_answers(RuleState *state, Group *group, const PlannedAggregate *planned,
                             const double *answers) {
    double truth = answers[planned->condition];
    double number = answers[planned->value];
    SelectionHistory *counts = &state->conditions[planned->slot];
    counts->tried = true;
    counts->answered |= truth != ANSWER_UNKNOWN;
    if (truth != ANSWER_TRUE || isnan(number))
        return NAN;
    accumulator_add_number(&group->accumulators[planned->slot],
                           state->rule->needs.aggregates.at[planned->slot], number);
    return number;
}

static void note_added(RuleState *state, Group *group, size_t slot, Record *record, double number) {
    if (state->leanings && state->leanings[slot])
        offenders_consider(state, group, slot, record, number);
}

static void add_to_aggregates(RuleState *state, Group *group, const Candidate *candidate) {
    Part *part = candidate->part;
    if (!part) {
        for (size_t slot = 0; slot < state->rule->needs.aggregates.n; slot++)
            note_added(state, group, slot, candidate->record,
                       add_by_trees(state, group, slot, candidate));
        return;
    }
    part->has_reached_group = true;
    VEC_EACH (const PlannedAggregate, planned, part->aggregates) {
        double number = planned->condition == NO_REGISTER
                            ? add_by_trees(state, group, planned->slot, candidate)
                            : add_by_answers(state, group, planned, candidate->answers->at);
        note_added(state, group, planned->slot, candidate->record, number);
    }
}

static void accumulate(RuleState *state, Group *group, const Candidate *candidate) {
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
    add_to_aggregates(state, group, candidate);
    note_added(state, group, state->rule->needs.aggregates.n, record, 1);
}

static void add_to_period(const Adding *adding, Period *period, bool counts) {
    RuleState *state = adding->state;
    const Candidate *candidate = adding->candidate;
    if (!counts && !adding->covers)
        return;
    Group *group = group_for(state, period, candidate);
    if (!group)
        return;
    if (counts)
        accumulate(state, group, candidate);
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
