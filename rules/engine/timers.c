#include "rules/engine/timers.h"

#include "rules/engine/select.h"

static int64_t deadline_of(const RuleState *state, const Record *interval) {
    return interval->start_ns + state->rule->delay_ns;
}

/* For an interval that has closed. An end exactly at the deadline is in time, and a hang of unknown
 * length never is. */
static bool closed_in_time(const RuleState *state, const Record *interval) {
    return interval->time_ns <= deadline_of(state, interval) &&
           !(interval->is_hang && interval->is_untimed);
}

static void run_out(RuleState *state, Record *interval, Record *const *previous) {
    select_offer(state, interval, previous, deadline_of(state, interval), CASE_JUDGE);
}

/* What became of the timer of an interval that has closed; CASE_JUDGE if it ran out. */
static Case case_of(const RuleState *state, const Record *interval) {
    if (interval->pairing == PAIRING_PAIRED)
        return closed_in_time(state, interval) ? CASE_IN_TIME : CASE_JUDGE;
    /* One that `live` saw run out counts, as its alert said. */
    const Capture *capture = &state->shared->evidence->inputs.at[interval->input]->capture;
    int64_t watched_ns = interval->reach == REACH_EDGE ? capture->watched_ns : 0;
    if (interval->time_ns + watched_ns >= deadline_of(state, interval))
        return CASE_JUDGE;
    switch (interval->pairing) {
    case PAIRING_RESTARTED: return CASE_RESTARTED;
    case PAIRING_EVICTED: return CASE_CAPPED;
    default: return CASE_PENDING;
    }
}

void timers_closed(RuleState *state, Record *interval, Record *const *previous) {
    if (state->shared->is_alerting || interval->pairing == PAIRING_ORPHAN)
        return;
    Case kind = case_of(state, interval);
    bool may_be_hang = !interval->is_chain_link && rule_judges(state->rule);
    if (kind == CASE_JUDGE)
        run_out(state, interval, previous);
    else if (kind != CASE_PENDING || may_be_hang)
        select_offer(state, interval, previous, interval->time_ns, kind);
}

void timers_opened(RuleState *state, Record *interval) {
    if (!state->shared->is_alerting)
        return;
    if (state->timers.n == MOST_HELD)
        record_unref(QUEUE_POP(Record *, &state->timers));
    QUEUE_PUSH(Record *, &state->timers) = record_ref(interval);
    state_wake(state);
}

int64_t timers_fire(RuleState *state, History *history) {
    while (state->timers.n) {
        Record *interval = QUEUE_AT(Record *, &state->timers, 0);
        bool is_cancelled = interval->pairing != PAIRING_OPEN && closed_in_time(state, interval);
        if (!is_cancelled && state->shared->now_ns <= deadline_of(state, interval))
            return deadline_of(state, interval);
        queue_pop(&state->timers);
        if (!is_cancelled)
            run_out(state, interval, history_of(history, interval, PHASE_RECORD));
        record_unref(interval);
    }
    return INT64_MAX;
}

void timers_free(RuleState *state) {
    while (state->timers.n)
        record_unref(QUEUE_POP(Record *, &state->timers));
    queue_free(&state->timers);
}
