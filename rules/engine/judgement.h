/* A row that has its verdict, on its way to a sink. Most rows are only counted, so its message is
 * written and its values are copied only when the sink asks. */
#pragma once

#include "rules/engine/rule_state.h"

/* What a row is about: one record, or one group. */
typedef struct {
    Env env;
    Case kind;
    const char *doubt; /* why the row is unknown, whatever it computes; or NULL */
    Record *anchor;    /* where in the log it is; may be NULL */
    Record *unended;   /* of a group's open intervals, the hardest to excuse; may be NULL */
    bool saw_hidden;   /* in one of a group's records */
    int64_t start_ns, end_ns;
    Offenders offenders;
} Subject;

/* For a group. The anchor may be NULL. */
static inline void subject_set_anchor(Subject *subject, Record *anchor) {
    subject->anchor = anchor;
    subject->start_ns = anchor ? anchor->start_ns : 0;
    subject->end_ns = anchor ? anchor->time_ns : 0;
}

typedef struct Judgement {
    Subject *subject;
    const Condition *decider; /* the one that decided, if any did */
    bool might_fail;          /* it warns, and `fail` is unknown */
    Gap gap;                  /* that could have changed its verdict */
    Row row;                  /* with no keys, values, message or place yet */
} Judgement;

/* False for a condition that the rule does not have. */
static inline Truth condition_test(const Condition *condition, Env *env) {
    return condition->expr ? expr_truth(condition->expr, env) : TRUTH_FALSE;
}

/* What the row says. The caller frees it. */
char *judgement_message(const RuleState *state, const Judgement *judgement);
/* The whole row, which borrows nothing from the subject. The caller has its one reference. */
Row *judgement_to_row(const RuleState *state, const Judgement *judgement);
