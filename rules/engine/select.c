#include "rules/engine/select.h"

#include "rules/engine/aggregate.h"
#include "rules/engine/gaps.h"
#include "rules/engine/groups.h"
#include "rules/engine/judge.h"

enum { MOST_BASELINE_PIDS = 10000 };

static void release_baselines(const RuleRun *run, Record **baselines) {
    for (size_t i = 0; baselines && i < run->rule->needs.aggregates.n; i++)
        record_unref(baselines[i]);
    free(baselines);
}

static void forget_baselines(RuleRun *run) {
    VEC_EACH (MapEntry *, entry, run->baselines.entries)
        release_baselines(run, (*entry)->value);
    map_free(&run->baselines, NULL);
}

static void release_held(const RuleRun *run, Candidate *candidate) {
    record_unref(candidate->record);
    for (size_t i = 0; i < run->rule->needs.prev_depth; i++)
        record_unref(candidate->previous[i]);
    if (candidate->baselines)
        release_baselines(run, candidate->baselines);
}

static bool any_span(void *context, Span *span) {
    (void)context;
    (void)span;
    return true;
}

typedef enum { JOIN_NO, JOIN_YES, JOIN_FORGOTTEN } Join;

static inline Join find_in(Tracks *tracks, Record *record, int64_t from_ns, int64_t to_ns) {
    Join join = JOIN_NO;
    VEC_EACH (Track, track, *tracks) {
        if (track_find(track, record, from_ns, to_ns, any_span, NULL))
            return JOIN_YES;
        if (from_ns <= track->forgotten_ns)
            join = JOIN_FORGOTTEN;
    }
    return join;
}

static Subject subject_of(const RuleRun *run, const Candidate *candidate) {
    return (Subject){.env = candidate_env(run, candidate),
                     .kind = candidate->kind,
                     .anchor = candidate->record,
                     .start_ns = candidate->start_ns,
                     .end_ns = candidate->end_ns};
}

static bool could_be_finding(const RuleRun *run, const Candidate *candidate) {
    Subject subject = subject_of(run, candidate);
    return run->rule->grouped || !judge_surely_passes(run->rule, &subject);
}

static void accept(RuleRun *run, Candidate *candidate) {
    Record *record = candidate->record;
    /* A nanosecond in from each end: sharing only an endpoint is not touching. */
    Join touches = find_in(&run->outside, record, candidate->start_ns + 1, candidate->end_ns - 1);
    if (touches == JOIN_YES)
        return;
    Join inside = run->during.n
                      ? find_in(&run->during, record, candidate->start_ns, candidate->start_ns)
                      : JOIN_YES;
    if (touches == JOIN_FORGOTTEN || inside == JOIN_FORGOTTEN ||
        candidate->start_ns <= run->per.forgotten_ns) {
        run_reach_limit(run, PROBLEM_BEYOND_HORIZON);
        candidate->kind = CASE_CAPPED;
        inside = JOIN_YES;
    }
    if (inside == JOIN_YES && candidate->where_gap.kind && could_be_finding(run, candidate))
        gaps_note(run, &candidate->where_gap);
    if (!candidate->is_selected)
        return;
    if (run->rule->grouped) {
        groups_add(run, candidate, inside == JOIN_YES);
    } else if (inside == JOIN_YES) {
        Subject subject = subject_of(run, candidate);
        judge_row(run, &subject);
    }
}

static void accept_oldest(RuleRun *run, bool early) {
    Candidate candidate = QUEUE_POP(Candidate, &run->held);
    if (QUEUE_AT(int64_t, &run->earliest_held, 0) == candidate.start_ns)
        queue_pop(&run->earliest_held);
    if (early)
        candidate.kind = CASE_CAPPED;
    accept(run, &candidate);
    release_held(run, &candidate);
}

static void hold(RuleRun *run, const Candidate *candidate) {
    if (run->held.n == MOST_HELD)
        accept_oldest(run, true);
    record_ref(candidate->record);
    for (size_t i = 0; i < run->rule->needs.prev_depth; i++)
        record_ref(candidate->previous[i]);
    QUEUE_PUSH(Candidate, &run->held) = *candidate;
    Queue *starts = &run->earliest_held;
    while (starts->n && QUEUE_AT(int64_t, starts, starts->n - 1) > candidate->start_ns)
        starts->n--;
    QUEUE_PUSH(int64_t, starts) = candidate->start_ns;
    run_wake(run);
    run->shared->due_ns = MIN_OF(run->shared->due_ns, candidate->end_ns + run->lag_ns);
}

/* Gives the records that this one's counters are measured from, and makes it the next one's. */
static OUT_OF_LINE Record **swap_baselines(RuleRun *run, Env *env) {
    const Needs *needs = &run->rule->needs;
    Record **taken = NULL;
    for (size_t i = 0; i < needs->aggregates.n; i++) {
        if (!aggregate_is_cumulative(needs->aggregates.at[i]) ||
            !aggregate_has_reading(needs->aggregates.at[i], env))
            continue;
        if (run->baselines.entries.n > MOST_BASELINE_PIDS)
            forget_baselines(run);
        MapEntry *entry = map_put(&run->baselines, KEY_OF(env->record->pid));
        if (!entry->value)
            entry->value = mem_zeroed(needs->aggregates.n, sizeof(Record *));
        if (!taken)
            taken = mem_zeroed(needs->aggregates.n, sizeof(Record *));
        Record **latest = entry->value;
        taken[i] = latest[i];
        latest[i] = record_ref(env->record);
    }
    return taken;
}

void select_offer(RuleRun *run, Record *record, Record *const *previous, int64_t end_ns,
                  Case kind) {
    const Rule *rule = run->rule;
    Env env = run_env(run, record, previous);
    run->offered++;
    if (record->pairing != PAIRING_PAIRED && (!rule->at_begin || kind == CASE_PENDING))
        run->offered_unpaired++;
    if (run->watch.unseen.n)
        field_watch_look(&run->watch, record, env.inputs);
    Record **baselines = run->has_counters ? swap_baselines(run, &env) : NULL;
    env.gap.kind = GAP_NONE;
    bool is_selected = !rule->where || select_and_count(&run->where, rule->where, &env);
    Candidate candidate = {.record = record,
                           .start_ns = record->start_ns,
                           .end_ns = end_ns,
                           .kind = kind,
                           .is_selected = is_selected,
                           .where_gap =
                               env.gap.kind ? gap_in_condition(rule->where, env) : (Gap){0},
                           .baselines = baselines};
    memcpy(candidate.previous, previous, sizeof candidate.previous);
    bool goes_on = is_selected || candidate.where_gap.kind;
    if (goes_on && rule_joins(rule)) {
        hold(run, &candidate);
        return;
    }
    if (goes_on)
        accept(run, &candidate);
    if (baselines)
        release_baselines(run, baselines);
}

int64_t select_release(RuleRun *run, int64_t now_ns) {
    while (run->held.n) {
        int64_t due_ns = QUEUE_AT(Candidate, &run->held, 0).end_ns + run->lag_ns;
        if (now_ns <= due_ns)
            return due_ns;
        accept_oldest(run, false);
    }
    return INT64_MAX;
}

void select_free(RuleRun *run) {
    while (run->held.n)
        release_held(run, queue_pop(&run->held));
    queue_free(&run->held);
    queue_free(&run->earliest_held);
    forget_baselines(run);
}
