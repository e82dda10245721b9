/* What the steps of one rule share while it runs. rule_steps.h lists the steps. */
#pragma once

#include "analyzer/expr/program.h"
#include "rules/engine/answers.h"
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

typedef struct {
    size_t slot;
    Register condition, value; /* the first is NO_REGISTER if the trees must say */
} PlannedAggregate;

/* One rule's share of a topic's plan. */
typedef struct {
    struct RuleState *state;
    Register selects;
    Register needs_row;               /* false if a selected record passes, and is only counted */
    uint64_t needed_more;             /* of its records, those that were not just counted */
    VEC(PlannedAggregate) aggregates; /* but those whose condition is never true */
    VEC(size_t) idle_aggregates;      /* their slots */
    bool has_reached_group;
    bool has_one_group;  /* for all of the topic's records */
    struct Group *group; /* that one, once it is known */
} Part;

/* Records that wait for the intervals that could claim them. */
typedef struct {
    int64_t lag_ns;
    const StrList *from; /* of its first rule */
    size_t most_held;    /* MOST_HELD for each rule */
    Queue held;
    Queue earliest_held; /* of int64_t: the start of each held one that no later one precedes */
} Join;
typedef VEC(Join *) Joins;

typedef struct {
    Join *join;
    VEC(Part *) parts;
} PartsOfJoin;

/* A record that passed `where`, or might have. */
typedef struct {
    Record *record;
    int64_t start_ns, end_ns;
    Case kind;
    bool is_selected;
    Gap where_gap; /* that left `where` in doubt; in its own record or a previous one */
    Record *previous[DEEPEST_PREV];
    Record **baselines; /* by aggregate, if any is cumulative */
    Answers *answers;   /* NULL if the trees must say */
    Part *part;         /* of the rule that has it now, if it has answers */
} Candidate;

/* Whether a selecting condition was ever tried, and ever had an answer. */
typedef struct {
    bool tried, answered;
    bool saw_hidden;
} SelectionHistory;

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
    SelectionHistory where, *conditions;
    uint64_t offered;
    uint64_t offered_unpaired; /* of those, unless it sees them as they began */
    Env env; /* what all its records' have in common; a copy is quicker than clearing a new one */
    bool has_counters;
    Map baselines; /* by pid */

    bool *aggregate_decides; /* by slot: a condition reads it */
    Leaning *leanings;       /* by slot, for offenders.h; NULL if it keeps none */
    Map unpaired;            /* by topic and missing half: the one that is hardest to excuse */

    Tracks during, outside;
    Track per;
    int64_t lag_ns;    /* how late one of those intervals may become known */
    bool from_is_late; /* a `from` record may start long before it is known */
    Join *join;        /* NULL unless it joins */
    Queue timers;      /* of Record *; only for alerts */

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

static inline bool select_and_note(SelectionHistory *counts, const Expr *condition, Env *env) {
    Truth truth = expr_selects(condition, env);
    counts->tried = true;
    counts->answered |= truth != TRUTH_UNKNOWN;
    counts->saw_hidden |= env->gap.kind == GAP_HIDDEN;
    return truth == TRUTH_TRUE;
}
