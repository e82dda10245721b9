#include "rules/engine/closing.h"

#include "rules/engine/gaps.h"
#include "rules/engine/groups.h"
#include "rules/engine/judge.h"

/* While a rule keeps less than this, it waits beyond the horizon for records that are still open.
 */
enum { PATIENCE = 10000 };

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
        };
        subject_set_anchor(&subject, anchor);
        judge_row(state, &subject);
        free(subject.offenders.at);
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
    const Join *join = state->join;
    return join && join->held.n ? MIN_OF(open_ns, QUEUE_AT(int64_t, &join->earliest_held, 0))
                                : open_ns;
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

void closing_add_span(RuleState *state, Span *span) {
    span->period = period_new(span->interval, span->start_ns);
    if (state->per.closed.n < MOST_CLOSED_SPANS)
        return;
    track_oldest(&state->per)->period->capped = true;
    close_oldest(state);
}

int64_t closing_advance(RuleState *state) {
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

void closing_finish(RuleState *state) {
    close_before(state, INT64_MAX);
    if (state->whole)
        close_period(state, state->whole, INT64_MAX);
    state->whole = NULL;
}

void closing_retire(RuleState *state) {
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
