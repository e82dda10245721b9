#include "rules/engine/timers.h"

#include "rules/engine/select.h"

static int64_t deadline_of(const RuleRun *run, const Record *interval) {
    return interval->start_ns + run->rule->delay_ns;
}

/* For an interval that has closed. An end exactly at the deadline is in time. */
static bool closed_in_time(const RuleRun *run, const Record *interval) {
    return interval->time_ns <= deadline_of(run, interval);
}

static void run_out(RuleRun *run, Record *interval, Record *const *previous) {
    select_offer(run, interval, previous, deadline_of(run, interval), CASE_JUDGE);
}

/* What became of the timer of an interval that has closed; CASE_JUDGE if it ran out. */
static Case case_of(const RuleRun *run, const Record *interval) {
    if (interval->pairing == PAIRING_PAIRED)
        return closed_in_time(run, interval) ? CASE_IN_TIME : CASE_JUDGE;
    /* One that `live` saw run out counts, as its alert said. */
    const Capture *capture = &run->shared->evidence->inputs.at[interval->input]->capture;
    int64_t watched_ns = interval->reach == REACH_EDGE ? capture->watched_ns : 0;
    if (interval->time_ns + watched_ns >= deadline_of(run, interval))
        return CASE_JUDGE;
    switch (interval->pairing) {
    case PAIRING_RESTARTED: return CASE_RESTARTED;
    case PAIRING_EVICTED: return CASE_CAPPED;
    default: return CASE_PENDING;
    }
}

void timers_closed(RuleRun *run, Record *interval, Record *const *previous) {
    if (run->shared->mode.decides_early || interval->pairing == PAIRING_ORPHAN)
        return;
    Case kind = case_of(run, interval);
    bool may_be_hang = !interval->is_chain_link && rule_judges(run->rule);
    if (kind == CASE_JUDGE)
        run_out(run, interval, previous);
    else if (kind != CASE_PENDING || may_be_hang)
        select_offer(run, interval, previous, interval->time_ns, kind);
}

void timers_opened(RuleRun *run, Record *interval) {
    if (!run->shared->mode.decides_early)
        return;
    if (run->timers.n == MOST_HELD)
        record_unref(QUEUE_POP(Record *, &run->timers));
    QUEUE_PUSH(Record *, &run->timers) = record_ref(interval);
    run_wake(run);
}

int64_t timers_fire(RuleRun *run, History *history) {
    while (run->timers.n) {
        Record *interval = QUEUE_AT(Record *, &run->timers, 0);
        bool is_cancelled = interval->pairing != PAIRING_OPEN && closed_in_time(run, interval);
        if (!is_cancelled && run->shared->now_ns <= deadline_of(run, interval))
            return deadline_of(run, interval);
        queue_pop(&run->timers);
        if (!is_cancelled)
            run_out(run, interval, history_of(history, interval, PHASE_RECORD));
        record_unref(interval);
    }
    return INT64_MAX;
}

void timers_free(RuleRun *run) {
    while (run->timers.n)
        record_unref(QUEUE_POP(Record *, &run->timers));
    queue_free(&run->timers);
}
