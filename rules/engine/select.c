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

/* For one rule, or for some that a plan answered for. */
typedef struct {
    Candidate candidate;
    size_t prev_depth;
    RuleState *state;
    const PartsOfJoin *joined;
} Held;

static void release_held(Held *held) {
    Candidate *candidate = &held->candidate;
    record_unref(candidate->record);
    for (size_t i = 0; i < held->prev_depth; i++)
        record_unref(candidate->previous[i]);
    if (candidate->baselines)
        release_baselines(held->state, candidate->baselines);
    if (candidate->answers)
        answers_release(candidate->answers);
}

static bool lists_are_equal(const StrList *a, const StrList *b) {
    for (size_t i = 0; i < a->n && i < b->n; i++)
        if (!str_eq(a->at[i], b->at[i]))
            return false;
    return a->n == b->n;
}

/* A rule that waits long shares only with its like, since another's records would delay its rows.
 */
void select_start(RuleState *state, Joins *joins) {
    if (!rule_joins(state->rule))
        return;
    VEC_EACH (Join *const, join, *joins)
        if ((*join)->lag_ns == state->lag_ns &&
            (!state->lag_ns || lists_are_equal((*join)->from, &state->rule->from)))
            state->join = *join;
    if (!state->join) {
        state->join = NEW(Join);
        *state->join = (Join){.lag_ns = state->lag_ns,
                              .from = &state->rule->from,
                              .held = QUEUE_OF(Held),
                              .earliest_held = QUEUE_OF(int64_t)};
        VEC_PUSH(*joins, state->join);
    }
    state->join->most_held += MOST_HELD;
}

typedef enum { FOUND_NO, FOUND_YES, FOUND_FORGOTTEN } Found;

static inline Found find_in(Tracks *tracks, Record *record, int64_t from_ns, int64_t to_ns) {
    Found found = FOUND_NO;
    VEC_EACH (Track, track, *tracks) {
        if (track_may_meet(track, from_ns) && track_find(track, record, from_ns, to_ns, NULL, NULL))
            return FOUND_YES;
        if (from_ns <= track->forgotten_ns)
            found = FOUND_FORGOTTEN;
    }
    return found;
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

static bool is_known_to_pass(const Candidate *candidate) {
    return candidate->answers && candidate->kind == CASE_JUDGE &&
           candidate->answers->at[candidate->part->needs_row] == ANSWER_FALSE;
}

static void accept(RuleState *state, Candidate *candidate) {
    Record *record = candidate->record;
    /* A nanosecond in from each end: sharing only an endpoint is not touching. */
    Found touches =
        find_in(&state->outside, record, candidate->start_ns + 1, candidate->end_ns - 1);
    if (touches == FOUND_YES)
        return;
    Found inside = state->during.n
                       ? find_in(&state->during, record, candidate->start_ns, candidate->start_ns)
                       : FOUND_YES;
    if (touches == FOUND_FORGOTTEN || inside == FOUND_FORGOTTEN ||
        candidate->start_ns <= state->per.forgotten_ns) {
        state_reach_limit(state, PROBLEM_BEYOND_HORIZON);
        candidate->kind = CASE_CAPPED;
        inside = FOUND_YES;
    }
    if (inside == FOUND_YES && candidate->where_gap.kind && could_be_finding(state, candidate))
        gaps_note(state, &candidate->where_gap);
    if (!candidate->is_selected)
        return;
    if (state->rule->grouped) {
        groups_add(state, candidate, inside == FOUND_YES);
    } else if (inside == FOUND_YES && is_known_to_pass(candidate)) {
        state->result.counts[VERDICT_PASS]++;
    } else if (inside == FOUND_YES) {
        Subject subject = subject_of(state, candidate);
        judge_row(state, &subject);
    }
}

void select_accept_answered(Part *part, Candidate *candidate) {
    candidate->part = part;
    if (candidate->answers->at[part->selects] == ANSWER_TRUE)
        accept(part->state, candidate);
}

static void accept_oldest(Join *join, bool early) {
    Held held = QUEUE_POP(Held, &join->held);
    Case kind = early ? CASE_CAPPED : held.candidate.kind;
    if (QUEUE_AT(int64_t, &join->earliest_held, 0) == held.candidate.start_ns)
        queue_pop(&join->earliest_held);
    for (size_t i = 0; i < (held.joined ? held.joined->parts.n : 1); i++) {
        held.candidate.kind = kind; /* a rule can cap it for itself */
        if (held.joined)
            select_accept_answered(held.joined->parts.at[i], &held.candidate);
        else
            accept(held.state, &held.candidate);
    }
    release_held(&held);
}

/* The caller says whose it is. */
static Held *hold(RuleState *state, const Candidate *candidate, size_t prev_depth) {
    Join *join = state->join;
    if (join->held.n == join->most_held)
        accept_oldest(join, true);
    record_ref(candidate->record);
    for (size_t i = 0; i < prev_depth; i++)
        record_ref(candidate->previous[i]);
    Queue *starts = &join->earliest_held;
    while (starts->n && QUEUE_AT(int64_t, starts, starts->n - 1) > candidate->start_ns)
        starts->n--;
    QUEUE_PUSH(int64_t, starts) = candidate->start_ns;
    state->shared->due_ns = MIN_OF(state->shared->due_ns, candidate->end_ns + join->lag_ns);
    Held *held = queue_push(&join->held);
    held->candidate = *candidate;
    held->prev_depth = prev_depth;
    held->state = state;
    held->joined = NULL;
    return held;
}

void select_hold_answered(const PartsOfJoin *joined, const Candidate *candidate,
                          size_t prev_depth) {
    VEC_EACH (Part *const, part, joined->parts) {
        if (candidate->answers->at[(*part)->selects] != ANSWER_TRUE)
            continue;
        candidate->answers->refs++;
        hold((*part)->state, candidate, prev_depth)->joined = joined;
        return;
    }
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
    bool is_selected = !rule->where || select_and_note(&state->where, rule->where, &env);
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
    if (goes_on && state->join) {
        hold(state, &candidate, rule->needs.prev_depth);
        return;
    }
    if (goes_on)
        accept(state, &candidate);
    if (baselines)
        release_baselines(state, baselines);
}

int64_t join_release(Join *join, int64_t now_ns) {
    while (join->held.n) {
        int64_t due_ns = QUEUE_AT(Held, &join->held, 0).candidate.end_ns + join->lag_ns;
        if (now_ns <= due_ns)
            return due_ns;
        accept_oldest(join, false);
    }
    return INT64_MAX;
}

void join_free(Join *join) {
    while (join->held.n)
        release_held(queue_pop(&join->held));
    queue_free(&join->held);
    queue_free(&join->earliest_held);
    free(join);
}

void select_free(RuleState *state) {
    forget_baselines(state);
}
