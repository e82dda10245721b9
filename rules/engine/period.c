#include "rules/engine/period.h"

#include "rules/engine/offenders.h"

Period *period_new(Record *interval, int64_t start_ns) {
    Period *period = NEW(Period);
    *period = (Period){.interval = interval, .start_ns = start_ns, .settled_ns = start_ns};
    return period;
}

void period_free(RuleState *state, Period *period) {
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
        offenders_free_group(state, group);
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

int64_t input_reach_ns(const SharedState *shared, const Input *input) {
    return shared->is_alerting ? MAX_OF(input->last_ns, shared->now_ns) : input->last_ns;
}

/* What the rule sees of an input, if that holds its records. Until `from` occurs, any input may. */
static bool find_extent(const RuleState *state, const Input *input, int64_t *from_ns,
                        int64_t *to_ns) {
    bool sees_all = rule_sees_outside_slice(state->rule) && state->shared->evidence->sliced;
    *from_ns = sees_all ? input->capture.first_ns : input->first_ns;
    *to_ns = sees_all ? input->capture.last_ns : input_reach_ns(state->shared, input);
    return (sees_all ? input->capture.has_time : input->has_time) &&
           (!state->occurs || (input->index < state->holders.n && state->holders.at[input->index]));
}

static Ranges coverage(const RuleState *state, int64_t from_ns, int64_t to_ns) {
    Ranges ranges = {0};
    int64_t first_ns, last_ns;
    VEC_EACH (Input *const, input, state->shared->evidence->inputs)
        if (find_extent(state, *input, &first_ns, &last_ns))
            ranges_add(&ranges, MAX_OF(first_ns, from_ns), MIN_OF(last_ns, to_ns));
    return ranges;
}

static bool add_span(void *ranges, Span *span) {
    ranges_add(ranges, span->start_ns, span->end_ns);
    return false;
}

static bool remove_span(void *ranges, Span *span) {
    ranges_remove(ranges, span->start_ns, span->end_ns);
    return false;
}

void period_settle(RuleState *state, Period *period, int64_t to_ns) {
    int64_t from_ns = period->settled_ns;
    if (to_ns <= from_ns)
        return;
    period->settled_ns = to_ns;
    Ranges whole = coverage(state, from_ns, to_ns);
    Ranges during = {0};
    Record *owner = state->rule->window_ns ? NULL : period->interval;
    VEC_EACH (Track, track, state->during)
        track_find(track, owner, from_ns, to_ns, add_span, &during);
    Ranges region = ranges_shared(&whole, state->during.n ? &during : &whole);
    VEC_EACH (Track, track, state->outside)
        track_find(track, owner, from_ns, to_ns, remove_span, &region);
    period->excluded_ns += ranges_total_ns(&whole) - ranges_total_ns(&region);
    for (Group *group = period->first; group && state->rule->needs.covered; group = group->next) {
        Ranges covered = ranges_shared(&group->covered, &region);
        group->covered_ns += ranges_total_ns(&covered);
        free(covered.at);
        state->range_count -= group->covered.n;
        ranges_remove(&group->covered, INT64_MIN, to_ns);
        state->range_count += group->covered.n;
    }
    free(whole.at);
    free(region.at);
    free(during.at);
}

bool period_measure(RuleState *state, Period *period, int64_t end_ns) {
    bool meets = false, lacks_clock = false;
    VEC_EACH (Input *const, input, state->shared->evidence->inputs) {
        int64_t first_ns, last_ns;
        if (!find_extent(state, *input, &first_ns, &last_ns))
            continue;
        meets = meets || (first_ns <= end_ns && last_ns >= period->start_ns);
        lacks_clock = lacks_clock || (*input)->lacks_clock;
    }
    bool is_whole_input = !period->interval && !state->during.n;
    if (state->rule->needs.span)
        period_settle(state, period, end_ns);
    Ranges covered = coverage(state, period->start_ns, end_ns);
    bool is_given = is_whole_input && state->shared->span_ns;
    int64_t length_ns = is_given ? state->shared->span_ns : ranges_total_ns(&covered);
    period->span_ms = is_given || (meets && !(is_whole_input && lacks_clock))
                          ? ns_to_ms(MAX_OF(length_ns - period->excluded_ns, 0))
                          : NAN;
    free(covered.at);
    return meets || !period->interval;
}
