/* What the steps of one rule share while it runs. rule_steps.h lists the steps. */
#pragma once

#include "rules/engine/field_watch.h"
#include "rules/engine/shared_state.h"
#include "rules/engine/track.h"

enum { MOST_GROUPS = 100000, MOST_GROUP_BYTES = 64 << 20, MOST_HELD = 200000 };

typedef enum {
    CASE_JUDGE,
    CASE_IN_TIME,   /* a timer's interval ended first */
    CASE_PENDING,   /* the input ended first */
    CASE_RESTARTED, /* it was begun again first */
    CASE_CAPPED,    /* a limit makes it unknown */
} Case;

/* A record that passed `where`, or might have. */
typedef struct {
    Record *record;
    int64_t start_ns, end_ns;
    Case kind;
    bool is_selected;
    Gap where_gap; /* that left `where` in doubt; in its own record or a previous one */
    Record *previous[DEEPEST_PREV];
    Record **baselines; /* by aggregate, if any is cumulative */
} Candidate;

/* How often a selecting condition was tried, and had an answer. */
typedef struct {
    uint64_t tried, answered;
    bool saw_hidden;
} SelectionCounts;

typedef VEC(Track) Tracks;

/* Which way an aggregate's value makes a finding. */
typedef enum { LEANS_NEITHER, LEANS_HIGH, LEANS_LOW } Leaning;

typedef struct RuleState {
    const Rule *rule;
    SharedState *shared;
    RuleResult result;
    uint64_t serial;
    size_t order; /* among the engine's runs */
    bool is_awake;

    bool occurs, refused; /* a `from` name came; one was turned away at the limit on names */
    bool table_declared;
    bool judged_empty_group; /* its only row had no records, and is unknown */
    ProblemKind limit;       /* that makes its capped rows unknown */
    VEC(bool) holders;       /* by input: it holds a `from` name */
    VEC(const Topic *) topics;
    FieldWatch watch;
    SelectionCounts where, *conditions;
    uint64_t offered;
    uint64_t offered_unpaired; /* of those, unless it sees them as they began */
    struct {
        bool is_allowed;
        uint16_t input;
        double passes_below_ms;
    } plain; /* for plain_pass.h */
    Env env; /* what all its records' have in common; a copy is quicker than clearing a new one */
    bool has_counters;
    Map baselines; /* by pid */

    bool *aggregate_decides; /* by slot: a condition reads it */
    Leaning *leanings;       /* by slot, for offenders.h; NULL if it keeps none */
    Map unpaired;            /* by topic and missing half: the one that is hardest to excuse */

    Tracks during, outside;
    Track per;
    int64_t lag_ns;      /* how late one of those intervals may become known */
    bool from_is_late;   /* a `from` record may start long before it is known */
    Queue held;          /* of Candidate */
    Queue earliest_held; /* of int64_t: the start of each held one that no later one precedes */
    Queue timers;        /* of Record *; only for alerts */

    struct Period *whole; /* the groups of a rule with no `per` */
    Table groups;
    size_t group_count, range_count;
    int64_t settled_ns, next_window_ns;
} RuleState;

/* That input holds one of the rule's `from` names. */
static inline void state_note_input(RuleState *state, size_t input) {
    state->occurs = true;
    *VEC_SLOT(state->holders, input) = true;
}
/* It has something to do as time passes. The others cost nothing when the clock moves. */
void state_wake(RuleState *state);
/* Whether the rule's rows mean anything so far. */
bool state_has_ground(const RuleState *state);
/* problems_note for the rule as a whole. */
void state_note(RuleState *state, ProblemKind kind, const char *detail);
void state_reach_limit(RuleState *state, ProblemKind limit);
/* Counts an unknown row that has no values, because a limit was reached. */
void state_count_capped(RuleState *state, ProblemKind limit);

static inline Env state_env(const RuleState *state, Record *record, Record *const *previous) {
    Env env = state->env;
    env.record = record;
    env.previous = previous;
    return env;
}
static inline Env candidate_env(const RuleState *state, const Candidate *candidate) {
    return state_env(state, candidate->record, candidate->previous);
}

static inline bool select_and_count(SelectionCounts *counts, const Expr *condition, Env *env) {
    Truth truth = expr_selects(condition, env);
    counts->tried++;
    if (truth != TRUTH_UNKNOWN)
        counts->answered++;
    counts->saw_hidden |= env->gap.kind == GAP_HIDDEN;
    return truth == TRUTH_TRUE;
}
