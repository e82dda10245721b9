#include "rules/engine/run.h"

#include "rules/engine/aggregate.h"
#include "rules/engine/gaps.h"
#include "rules/engine/groups.h"
#include "rules/engine/plain_pass.h"
#include "rules/engine/select.h"
#include "rules/engine/timers.h"
#include "rules/engine/verdict.h"

/* Whether records of that name can have their own duration, and so be known only at their end. */
static bool may_be_late(const RuleRun *run, Str name) {
    const RuleSet *rules = run->shared->rules;
    if (str_is(name, SAMPLING) || ruleset_derived(rules, run->rule->file, name))
        return false;
    VEC_EACH (RuleFile *const, file, rules->files)
        if ((*file)->mapping.duration.n)
            return true;
    return str_is(name, "hang");
}

static Track start_track(RuleRun *run, Str name) {
    const Derived *derived = ruleset_derived(run->shared->rules, run->rule->file, name);
    int64_t lag_ns = 0;
    if (derived)
        lag_ns = derived->before_ns;
    else if (name.n && may_be_late(run, name))
        lag_ns = run->shared->horizon_ns;
    run->lag_ns = MAX_OF(run->lag_ns, lag_ns);
    return track_new(name, derived, &run->shared->evidence->inputs);
}

RuleRun *run_new(const Rule *rule, SharedState *shared) {
    RuleRun *run = NEW(RuleRun);
    *run = (RuleRun){.rule = rule,
                     .shared = shared,
                     .limit = PROBLEM_TOO_MUCH_HELD,
                     .result = result_new(rule, &shared->evidence->problems),
                     .watch = field_watch_new(&rule->needs),
                     .held = QUEUE_OF(Candidate),
                     .earliest_held = QUEUE_OF(int64_t),
                     .timers = QUEUE_OF(Record *)};
    run->env = (Env){.inputs = &shared->evidence->inputs,
                     .at_begin = rule->at_begin,
                     .takes_any_name = !rule->from.n};
    VEC_EACH (Expr *const, aggregate, rule->needs.aggregates)
        run->has_counters |= aggregate_is_cumulative(*aggregate);
    run->conditions = mem_zeroed(rule->needs.aggregates.n, sizeof(SelectionCounts));
    VEC_EACH (const Str, name, rule->during)
        VEC_PUSH(run->during, start_track(run, *name));
    VEC_EACH (const Str, name, rule->outside)
        VEC_PUSH(run->outside, start_track(run, *name));
    run->per = start_track(run, rule->per);
    groups_start(run);
    gaps_start(run);
    return run;
}

void run_free(RuleRun *run) {
    groups_free(run);
    gaps_free(run);
    select_free(run);
    timers_free(run);
    VEC_EACH (Track, track, run->during)
        track_free(track);
    VEC_EACH (Track, track, run->outside)
        track_free(track);
    track_free(&run->per);
    field_watch_free(&run->watch);
    result_free(&run->result);
    free(run->during.at);
    free(run->outside.at);
    free(run->holders.at);
    free(run->topics.at);
    free(run->conditions);
    free(run);
}

void run_opened(RuleRun *run, Record *interval, Record *const *previous) {
    run_note_input(run, interval->input);
    run->from_is_late |= !interval->begin && !interval->ordered_by_start;
    if (run->rule->has_timer)
        timers_opened(run, interval);
    else if (run->rule->at_begin)
        select_offer(run, interval, previous, interval->start_ns, CASE_JUDGE);
}

void run_take(RuleRun *run, Record *record, Record *const *previous) {
    run_note_input(run, record->input);
    if (!run->rule->at_begin) {
        Case kind = record->pairing == PAIRING_EVICTED ? CASE_CAPPED : CASE_JUDGE;
        select_offer(run, record, previous, record->time_ns, kind);
        plain_pass_allow(run, record);
        return;
    }
    if (record->pairing == PAIRING_ORPHAN)
        gaps_note_unpaired(run, record);
    if (run->rule->has_timer && record->kind == RECORD_INTERVAL)
        timers_closed(run, record, previous);
}

bool run_follows_clock(const RuleRun *run) {
    const Rule *rule = run->rule;
    return rule_joins(rule) || rule->needs.span ||
           (rule->has_timer && run->shared->mode.decides_early);
}

/* Gives the moment after which there is more to do. */
static int64_t advance_rows(RuleRun *run, int64_t now_ns) {
    if (run->rule->window_ns)
        groups_open_windows(run);
    int64_t held_ns = select_release(run, now_ns);
    if (!run->shared->mode.decides_early)
        return held_ns;
    int64_t closing_ns = groups_close_ready(run);
    return MIN_OF(held_ns, closing_ns);
}

int64_t run_advance(RuleRun *run, History *history) {
    int64_t timer_ns = run->timers.n ? timers_fire(run, history) : INT64_MAX;
    int64_t rows_ns = advance_rows(run, run->shared->now_ns);
    run->is_awake = run->timers.n || run->held.n || run->rule->window_ns ||
                    (run->shared->mode.decides_early && run->per.closed.n);
    return MIN_OF(timer_ns, rows_ns);
}

void run_finish(RuleRun *run) {
    advance_rows(run, INT64_MAX);
    groups_close_all(run);
    verdict_settle(run);
}
