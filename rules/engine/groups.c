#include "rules/engine/groups.h"

#include "rules/engine/gaps.h"
#include "rules/engine/judge.h"
#include "rules/engine/period.h"

/* While a rule keeps less than this, it waits beyond the horizon for records that are still open.
 */
enum { PATIENCE = 10000, MOST_EMPTY_WINDOWS = 100000 };

static void keep_bytes(RuleState *state, Group *group, size_t before, size_t after) {
    group->bytes += after - before;
    state->shared->group_bytes += after - before;
}

static Period *period_new(Record *interval, int64_t start_ns) {
    Period *period = NEW(Period);
    *period = (Period){.interval = interval, .start_ns = start_ns, .settled_ns = start_ns};
    return period;
}

static void period_free(RuleState *state, Period *period) {
    const Rule *rule = state->rule;
    if (!period)
        return;
    while (period->first) {
        Group *group = period->first;
        period->first = group->next;
        if (rule->by.n)
            table_remove(&state->groups, &group->link);
        for (size_t i = 0; i < rule->needs.aggregates.n; i++)
            accumulator_free(&group->accumulators[i], rule->needs.aggregates.at[i]);
        for (size_t i = 0; i < rule->by.n; i++)
            value_free(&group->keys[i]);
        record_unref(group->anchor);
        record_unref(group->unended);
        state->shared->group_bytes -= group->bytes;
        state->group_count--;
        state->range_count -= group->covered.n;
        free(group->covered.at);
        free(group->keys);
        free(group);
    }
    free(period);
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

/* With a NULL `env`, its keys are unknown. */
static Group *group_new(RuleState *state, Period *period, Env *env, uint64_t hash) {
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
    if (!condition || select_and_count(&state->conditions[slot], condition, env)) {
        size_t bytes = accumulator_bytes(accumulator, aggregate);
        accumulator_add(accumulator, aggregate, env,
                        candidate->baselines ? candidate->baselines[slot] : NULL);
        keep_bytes(state, group, bytes, accumulator_bytes(accumulator, aggregate));
    }
    if (env->gap.kind)
        gaps_check_aggregate(state, slot, *env);
    group->saw_hidden |= env->gap.kind == GAP_HIDDEN;
}

static void accumulate(RuleState *state, Group *group, const Candidate *candidate, Env *env) {
    Record *record = candidate->record, *anchor = group->anchor;
    bool is_slower = anchor && record_has_extent(record) &&
                     record->time_ns - record->start_ns > anchor->time_ns - anchor->start_ns;
    if (!anchor || is_slower) {
        /* A row needs only its place and, if it has one, its cause. */
        group->anchor = record->explanation ? record_ref(record) : record_outline(record);
        record_unref(anchor);
    }
    if (record_is_unended(record) && !state->rule->at_begin &&
        gaps_is_graver(state, record, group->unended)) {
        record_unref(group->unended);
        group->unended = record_outline(record);
    }
    for (size_t slot = 0; slot < state->rule->needs.aggregates.n; slot++)
        add_to_aggregate(state, group, slot, candidate, env);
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

static Value group_value(void *context, const Expr *expr) {
    Group *group = context;
    double span_ms = group->period->span_ms;
    if (expr->op == OP_SPAN)
        return value_number(span_ms);
    if (expr->op == OP_COVERED)
        return value_number(ns_to_ms(group->covered_ns));
    return accumulator_value(&group->accumulators[expr->slot], expr, group->may_grow);
}

static void close_period(RuleState *state, Period *period, int64_t end_ns) {
    const Rule *rule = state->rule;
    bool is_covered = period_measure(state, period, end_ns);
    bool is_idle_window = rule->window_ns && !period->first &&
                          (!is_covered || period->span_ms + ns_to_ms(period->excluded_ns) == 0);
    if (!period->first && !is_idle_window && (period->interval || !rule->by.n))
        group_new(state, period, NULL, 0);
    for (Group *group = period->first; group; group = group->next) {
        Record *anchor = period->interval ? period->interval : group->anchor;
        group->may_grow = group->unended && !gaps_excuse(state, group->unended);
        Subject subject = {
            .env = {.inputs = &state->shared->evidence->inputs,
                    .per = period->interval,
                    .keys = group->keys,
                    .of_group = group_value,
                    .group = group,
                    .ignores_unpaired = state->env.ignores_unpaired},
            .unended = group->unended,
            .saw_hidden = group->saw_hidden,
            .kind = group->capped || period->capped || state->refused ? CASE_CAPPED : CASE_JUDGE,
            .doubt = is_covered ? NULL
                                : "it lies outside what the inputs with this rule's records cover",
            .anchor = anchor,
            .start_ns = anchor ? anchor->start_ns : 0,
            .end_ns = anchor ? anchor->time_ns : 0,
        };
        judge_row(state, &subject);
    }
    period_free(state, period);
}

/* The earliest start, from `from_ns` on, of an open interval that the rule is to receive. */
static int64_t earliest_open(const RuleState *state, int64_t from_ns) {
    int64_t earliest_ns = INT64_MAX;
    if (state->rule->at_begin && !state->rule->has_timer)
        return earliest_ns;
    VEC_EACH (const Topic *const, topic, state->topics) {
        int64_t start_ns = pairing_earliest_open(state->shared->pairing, *topic, from_ns);
        earliest_ns = MIN_OF(earliest_ns, start_ns);
    }
    return earliest_ns;
}

/* The same, or the earliest start of any record that it holds. */
static int64_t earliest_to_come(const RuleState *state, int64_t from_ns) {
    int64_t open_ns = earliest_open(state, from_ns);
    return state->held.n ? MIN_OF(open_ns, QUEUE_AT(int64_t, &state->earliest_held, 0)) : open_ns;
}

static void close_oldest(RuleState *state) {
    Span *span = track_oldest(&state->per);
    span->period->capped |= span->interval->pairing == PAIRING_EVICTED ||
                            earliest_open(state, span->start_ns) <= span->end_ns;
    if (span->period->capped && span->interval->pairing != PAIRING_EVICTED)
        state_reach_limit(state, PROBLEM_BEYOND_HORIZON);
    if (span->interval->slice_side == SLICE_INSIDE)
        close_period(state, span->period, span->interval->time_ns);
    else
        period_free(state, span->period);
    track_forget_oldest(&state->per);
}

void groups_span_opened(RuleState *state, Span *span) {
    span->period = period_new(span->interval, span->start_ns);
    if (state->per.closed.n < MOST_CLOSED_SPANS)
        return;
    track_oldest(&state->per)->period->capped = true;
    close_oldest(state);
}

static void open_window(RuleState *state, int64_t start_ns) {
    static const Topic no_topic = {0};
    Draft draft;
    draft_reset(&draft, RECORD_INTERVAL, NULL, 0);
    draft.record.stamp = stamp_plus(state->shared->stamp, start_ns - state->shared->stamp_ns);
    draft.record.start_ns = start_ns;
    draft.record.time_ns = start_ns + state->rule->window_ns;
    state->next_window_ns = draft.record.time_ns;
    Record *window = record_keep(&draft, &no_topic);
    Span *span = track_open(&state->per, window);
    groups_span_opened(state, span);
    track_close(&state->per, window);
    span->end_ns--; /* its end is the next window's */
    record_unref(window);
}

void groups_open_windows(RuleState *state) {
    const SharedState *shared = state->shared;
    int64_t window_ns = state->rule->window_ns;
    for (size_t opened = 0; state->next_window_ns <= shared->now_ns; opened++) {
        int64_t next_ns = INT64_MAX; /* the next moment that some input covers */
        VEC_EACH (Input *const, input, shared->evidence->inputs)
            if ((*input)->has_time && input_reach_ns(shared, *input) >= state->next_window_ns)
                next_ns = MIN_OF(next_ns, MAX_OF((*input)->first_ns, state->next_window_ns));
        if (next_ns > shared->now_ns)
            return;
        if (opened == MOST_EMPTY_WINDOWS) {
            state_count_capped(state, PROBLEM_TOO_MANY_WINDOWS);
            next_ns = shared->now_ns;
        }
        open_window(state, next_ns - (next_ns % window_ns + window_ns) % window_ns);
    }
}

int64_t groups_close_ready(RuleState *state) {
    while (state->per.closed.n) {
        const Span *span = track_oldest(&state->per);
        int64_t due_ns =
            span->end_ns + state->lag_ns + (state->from_is_late ? state->shared->horizon_ns : 0);
        if (state->shared->now_ns <= due_ns)
            return due_ns;
        if (earliest_to_come(state, state->rule->needs.covered ? INT64_MIN : span->start_ns) <=
            span->end_ns)
            break;
        close_oldest(state);
    }
    return INT64_MAX;
}

static size_t retained(const RuleState *state) {
    size_t count = track_size(&state->per) + state->range_count;
    VEC_EACH (const Track, track, state->during)
        count += track_size(track);
    VEC_EACH (const Track, track, state->outside)
        count += track_size(track);
    return count;
}

/* Everything before this is final. */
static int64_t final_line_ns(const RuleState *state) {
    int64_t line_ns = state->shared->now_ns - state->shared->horizon_ns - state->lag_ns;
    if (retained(state) >= PATIENCE)
        return line_ns;
    /* Which of several inputs hold `from` decides what a row covers. */
    if (!state->occurs && state->shared->evidence->inputs.n > 1)
        return state->settled_ns;
    int64_t earliest_ns = earliest_to_come(state, INT64_MIN);
    return MIN_OF(line_ns, earliest_ns);
}

static void forget_before(Tracks *tracks, int64_t line_ns) {
    VEC_EACH (Track, track, *tracks)
        while (track->closed.n &&
               (track_oldest(track)->filed_ns < line_ns || track->closed.n > MOST_CLOSED_SPANS))
            track_forget_oldest(track);
}

static void close_before(RuleState *state, int64_t line_ns) {
    while (state->per.closed.n && track_oldest(&state->per)->filed_ns < line_ns)
        close_oldest(state);
}

void groups_close_all(RuleState *state) {
    close_before(state, INT64_MAX);
    if (state->whole)
        close_period(state, state->whole, INT64_MAX);
    state->whole = NULL;
}

void groups_retire(RuleState *state) {
    int64_t line_ns = final_line_ns(state);
    close_before(state, line_ns);
    state->settled_ns = MAX_OF(state->settled_ns, line_ns);
    if (state->rule->needs.span) {
        if (state->whole)
            period_settle(state, state->whole, line_ns);
        VEC_EACH (Span *, span, state->per.open)
            period_settle(state, (*span)->period, line_ns);
        for (size_t i = 0; i < state->per.closed.n; i++) {
            const Span *span = QUEUE_AT(Span *, &state->per.closed, i);
            period_settle(state, span->period, MIN_OF(line_ns, span->interval->time_ns));
        }
    }
    forget_before(&state->during, line_ns);
    forget_before(&state->outside, line_ns);
}
