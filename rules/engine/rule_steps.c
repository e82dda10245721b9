#include "rules/engine/rule_steps.h"

#include "rules/engine/aggregate.h"
#include "rules/engine/closing.h"
#include "rules/engine/gaps.h"
#include "rules/engine/groups.h"
#include "rules/engine/offenders.h"
#include "rules/engine/select.h"
#include "rules/engine/timers.h"
#include "rules/engine/verdict.h"
#include "rules/engine/windows.h"

/* Whether records of that name can have their own duration, and so be known only at their end. */
static bool may_be_late(const RuleState *state, Str name) {
    const RuleSet *rules = state->shared->rules;
    if (str_is(name, SAMPLING) || ruleset_derived(rules, state->rule->file, name))
        return false;
    VEC_EACH (RuleFile *const, file, rules->files)
        if ((*file)->mapping.duration.n)
            return true;
    return str_is(name, HANG);
}

static Track start_track(RuleState *state, Str name) {
    const Derived *derived = ruleset_derived(state->shared->rules, state->rule->file, name);
    int64_t lag_ns = 0;
    if (derived)
        lag_ns = derived->before_ns;
    else if (name.n && may_be_late(state, name))
        lag_ns = state->shared->horizon_ns;
    state->lag_ns = MAX_OF(state->lag_ns, lag_ns);
    return track_new(name, derived, &state->shared->evidence->inputs);
}

RuleState *state_new(const Rule *rule, SharedState *shared) {
    RuleState *state = NEW(RuleState);
    *state = (RuleState){.rule = rule,
                         .shared = shared,
                         .limit = PROBLEM_TOO_MUCH_HELD,
                         .result = result_new(rule, &shared->evidence->problems),
                         .watch = field_watch_new(&rule->needs),
                         .timers = QUEUE_OF(Record *)};
    state->env = (Env){.inputs = &shared->evidence->inputs,
                       .at_begin = rule->at_begin,
                       .takes_any_name = !rule->from.n};
    VEC_EACH (Expr *const, aggregate, rule->needs.aggregates)
        state->has_counters |= aggregate_is_cumulative(*aggregate);
    state->conditions = mem_zeroed(rule->needs.aggregates.n, sizeof(SelectionHistory));
    VEC_EACH (const Str, name, rule->during)
        VEC_PUSH(state->during, start_track(state, *name));
    VEC_EACH (const Str, name, rule->outside)
        VEC_PUSH(state->outside, start_track(state, *name));
    state->per = start_track(state, rule->per);
    groups_start(state);
    gaps_start(state);
    offenders_start(state);
    return state;
}

void state_free(RuleState *state) {
    groups_free(state);
    gaps_free(state);
    offenders_free(state);
    select_free(state);
    timers_free(state);
    VEC_EACH (Track, track, state->during)
        track_free(track);
    VEC_EACH (Track, track, state->outside)
        track_free(track);
    track_free(&state->per);
    field_watch_free(&state->watch);
    result_free(&state->result);
    free(state->during.at);
    free(state->outside.at);
    free(state->holders.at);
    free(state->topics.at);
    free(state->conditions);
    free(state);
}

void state_note_opening(RuleState *state, const Record *interval) {
    state_note_input(state, interval->input);
    state->from_is_late |= !interval->begin && !interval->ordered_by_start;
}

void state_opened(RuleState *state, Record *interval, Record *const *previous) {
    if (state->rule->has_timer)
        timers_opened(state, interval);
    else
        select_offer(state, interval, previous, interval->start_ns, CASE_JUDGE);
}

void state_take(RuleState *state, Record *record, Record *const *previous) {
    state_note_input(state, record->input);
    if (!state->rule->at_begin) {
        Case kind = record->pairing == PAIRING_EVICTED ? CASE_CAPPED : CASE_JUDGE;
        select_offer(state, record, previous, record->time_ns, kind);
        if (record->is_hang && record->pairing != PAIRING_PAIRED)
            gaps_note_unpaired(state, record); /* its tier is only a lower bound */
        return;
    }
    if (record->pairing == PAIRING_ORPHAN)
        gaps_note_unpaired(state, record);
    if (state->rule->has_timer && record->kind == RECORD_INTERVAL)
        timers_closed(state, record, previous);
}

bool state_follows_clock(const RuleState *state) {
    const Rule *rule = state->rule;
    return rule_joins(rule) || rule->needs.span || (rule->has_timer && state->shared->is_alerting);
}

int64_t state_open_due(RuleState *state, History *history) {
    int64_t timer_ns = state->timers.n ? timers_fire(state, history) : INT64_MAX;
    if (state->rule->window_ns)
        windows_open(state);
    return timer_ns;
}

int64_t state_close_due(RuleState *state) {
    int64_t closing_ns = state->shared->is_alerting ? closing_advance(state) : INT64_MAX;
    state->is_awake = state->timers.n || state->rule->window_ns ||
                      (state->shared->is_alerting && state->per.closed.n);
    return closing_ns;
}

void state_finish(RuleState *state) {
    closing_finish(state);
    verdict_settle(state);
}
