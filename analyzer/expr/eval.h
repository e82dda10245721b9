/* Runs a bound expression. Values borrow from the records, and from the expression. */
#pragma once

#include "analyzer/expr/gap.h"

typedef struct {
    const Inputs *inputs;
    Record *record;
    Record *const *previous; /* the ones before it, nearest first; NULL where there was none */

    Record *per;
    const Value *labels, *keys;
    /* Answers for aggregates, span() and covered(). */
    Value (*of_group)(void *group, const Expr *expr);
    void *group;

    bool at_begin;  /* intervals are seen as they opened */
    bool selecting; /* an absent field equals nothing, as in `log` */
    /* An answer that a gap could have changed is unknown. It is for a second pass, which tells
     * whether the gap mattered. */
    bool distrusts_gaps;
    bool ignores_unpaired; /* the rule reads `pairing`, and so sees to those itself */
    bool takes_any_name;   /* so most records lack its fields, and that is no gap */
    Gap gap;               /* the first that was met */
} Env;

/* For Env.previous, where no record came before. */
extern Record *const no_previous[DEEPEST_PREV];

Value expr_eval(const Expr *expr, Env *env);
Truth expr_truth(const Expr *expr, Env *env);
/* NAN if it is unknown, or cannot serve as a number. */
double expr_number(const Expr *expr, Env *env);

/* The leaves of those three, which a program has in common with them. */
Value expr_field(const Expr *field, Env *env);
/* `expr` gave the value. */
double expr_as_number(const Value *value, const Expr *expr, Env *env);
Truth expr_as_truth(const Value *value, const Env *env);
/* Equality and the text operators; `!=` is answered as `==`. */
Truth expr_match(const Expr *comparison, const Value *left, const Value *right, Env *env);

static inline Env env_distrusting_gaps(Env env) {
    env.distrusts_gaps = true;
    env.gap = (Gap){0};
    return env;
}

/* For a condition that selects records. */
static inline Truth expr_selects(const Expr *condition, Env *env) {
    env->selecting = true;
    Truth truth = expr_truth(condition, env);
    env->selecting = false;
    return truth;
}
