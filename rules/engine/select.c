#include "rules/engine/select.h"

#include "rules/engine/aggregate.h"
#include "rules/engine/gaps.h"
#include "rules/engine/groups.h"
#include "rules/engine/judge.h"

enum { MOST_BASELINE_PIDS = 10000 };

static void release_baselines(const RuleState *state, Record **baselines) {
    for (size_t i = 0; baselines && i < state->rule->needs.aggregates.n; i++)
        record_unref(baselines[i]);
    free(baselines);
}

static void forget_baselines(RuleState *state) {
    VEC_EACH (MapEntry *, entry, state->baselines.entries)
        release_baselines(state, (*entry)->value);
    map_free(&state->baselines, NULL);
}

static void release_held(const RuleState *state, Candidate *candidate) {
    record_unref(candidate->record);
    for (size_t i = 0; i < state->rule->needs.prev_depth; i++)
        record_unref(candidate->previous[i]);
    if (candidate->baselines)
        release_baselines(state, candidate->baselines);
}

typedef enum { JOIN_NO, JOIN_YES, JOIN_FORGOTTEN } Join;

static inline Join find_in(Tracks *tracks, Record *record, int64_t from_ns, int64_t to_ns) {
    Join join = JOIN_NO;
    VEC_EACH (Track, track, *tracks) {
        if (track_find(track, record, from_ns, to_ns, NULL, NULL))
            return JOIN_YES;
        if (from_ns <= track->forgotten_ns)
            join = JOIN_FORGOTTEN;
    }
    return join;
}

static Subject subject_of(const RuleState *state, const Candidate *candidate) {
    return (Subject){.env = candidate_env(state, candidate),
                     .kind = candidate->kind,
                     .anchor = candidate->record,
                     .start_ns = candidate->start_ns,
                     .end_ns = candidate->end_ns};
}

static bool could_be_finding(const RuleState *state, const Candidate *candidate) {
    Subject subject = subject_of(state, candidate);
    return state->rule->grouped || !judge_surely_passes(state->rule, &subject);
}

static void accept(RuleState *state, Candidate *candidate) {
    Record *record = candidate->record;
    /* A nanosecond in from each end: sharing only an endpoint is not touching. */
    Join touches = find_in(&state->outside, record, candidate->start_ns + 1, candidate->end_ns - 1);
    if (touches == JOIN_YES)
        return;
    Join inside = state->during.n
                      ? find_in(&state->during, record, candidate->start_ns, candidate->start_ns)
                      : JOIN_YES;
    if (touches == JOIN_FORGOTTEN || inside == JOIN_FORGOTTEN ||
        candidate->start_ns <= state->per.forgotten_ns) {
        state_reach_limit(state, PROBLEM_BEYOND_HORIZON);
        candidate->kind = CASE_CAPPED;
        inside = JOIN_YES;
    }
    if (inside == JOIN_YES && candidate->where_gap.kind && could_be_finding(state, candidate))
        gaps_note(state, &candidate->where_gap);
    if (!candidate->is_selected)
        return;
    if (state->rule->grouped) {
        groups_add(state, candidate, inside == JOIN_YES);
    } else if (inside == JOIN_YES) {
        Subject subject = subject_of(state, candidate);
        judge_row(state, &subject);
    }
}

static void accept_oldest(RuleState *state, bool early) {
    Candidate candidate = QUEUE_POP(Candidate, &state->held);
    if (QUEUE_AT(int64_t, &state->earliest_held, 0) == candidate.start_ns)
        queue_pop(&state->earliest_held);
    if (early)
        candidate.kind = CASE_CAPPED;
    accept(state, &candidate);
    release_held(state, &candidate);
}

static void hold(RuleState *state, const Candidate *candidate) {
    if (state->held.n == MOST_HELD)
        accept_oldest(state, true);
    record_ref(candidate->record);
    for (size_t i = 0; i < state->rule->needs.prev_depth; i++)
        record_ref(candidate->previous[i]);
    QUEUE_PUSH(Candidate, &state->held) = *candidate;
    Queue *starts = &state->earliest_held;
    while (starts->n && QUEUE_AT(int64_t, starts, starts->n - 1) > candidate->start_ns)
        starts->n--;
    QUEUE_PUSH(int64_t, starts) = candidate->start_ns;
    state_wake(state);
    state->shared->due_ns = MIN_OF(state->shared->due_ns, candidate->end_ns + state->lag_ns);
}

/* Gives the records that this one's counters are measured from, and makes it the next one's. */
static OUT_OF_LINE Record **swap_baselines(RuleState *state, Env *env) {
    const Needs *needs = &state->rule->needs;
    Record **taken = NULL;
    for (size_t i = 0; i < needs->aggregates.n; i++) {
        if (!aggregate_is_cumulative(needs->aggregates.at[i]) ||
            !aggregate_has_counter(needs->aggregates.at[i], env))
            continue;
        if (state->baselines.entries.n > MOST_BASELINE_PIDS)
            forget_baselines(state);
        MapEntry *entry = map_put(&state->baselines, KEY_OF(env->record->pid));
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

void select_offer(RuleState *state, Record *record, Record *const *previous, int64_t end_ns,
                  Case kind) {
    const Rule *rule = state->rule;
    Env env = state_env(state, record, previous);
    state->offered++;
    if (record->pairing != PAIRING_PAIRED && (!rule->at_begin || kind == CASE_PENDING))
        state->offered_unpaired++;
    if (state->watch.unseen.n)
        field_watch_look(&state->watch, record, env.inputs);
    Record **baselines = state->has_counters ? swap_baselines(state, &env) : NULL;
    env.gap.kind = GAP_NONE;
    bool is_selected = !rule->where || select_and_count(&state->where, rule->where, &env);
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
        hold(state, &candidate);
        return;
    }
    if (goes_on)
        accept(state, &candidate);
    if (baselines)
        release_baselines(state, baselines);
}

int64_t select_release(RuleState *state, int64_t now_ns) {
    while (state->held.n) {
        int64_t due_ns = QUEUE_AT(Candidate, &state->held, 0).end_ns + state->lag_ns;
        if (now_ns <= due_ns)
            return due_ns;
        accept_oldest(state, false);
    }
    return INT64_MAX;
}

void select_free(RuleState *state) {
    while (state->held.n)
        release_held(state, queue_pop(&state->held));
    queue_free(&state->held);
    queue_free(&state->earliest_held);
    forget_baselines(state);
}
