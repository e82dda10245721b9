/* Resolves an expression's names for one place of use, and notes what it needs there.
 * A name is a label, else a `by` key, else a `let`, else a built-in or a field. */
#pragma once

#include "analyzer/base/table.h"
#include "analyzer/expr/builtins.h"
#include "analyzer/expr/match.h"

enum { MOST_AGGREGATES = 200 };

/* A `let` (not bound: it is bound anew at each use), a label or a `by` key (both bound). */
typedef struct {
    Str name;
    Expr *expr;
} Named;
typedef VEC(Named) NamedList;
/* The last of that name, or list.n. */
size_t named_index(NamedList list, Str name);

typedef struct {
    const Expr *field;
    bool is_required; /* it selects, groups or is added up, so that a typo would go unseen */
    bool is_optional; /* ?? gives it a default, or it is compared with nil */
} FieldUse;

/* What the expressions of one rule need. Its lists live in the binding's arena. */
typedef struct {
    VEC(Expr *) aggregates; /* by slot; those that can share their state appear once */
    VEC(FieldUse) fields;
    Places *field_places;
    VEC(Matcher *) matchers;
    VEC(Regex *) frame_patterns;
    size_t prev_depth;
    bool span, covered;
    bool edges; /* a selecting condition reads signpostType, so it wants begins and ends */
} Needs;

#define NO_TIMED_SAMPLES "a cause needs timed samples; add a trace with the Time Profiler"
/* Whether they read a cause, or call under(). */
bool needs_samples(const Needs *needs);

typedef struct {
    Arena *arena;
    NamedList lets, labels, keys; /* those that are visible */
    Needs *needs;
    bool grouped; /* the expression stands for a group, not a record */
    bool has_per, is_where, is_key;
    bool allows_any_field; /* to check a `let` by itself: a field may turn out to be a `by` key */
} Binding;

Expr *expr_bind(const Binding *binding, const Expr *syntax, ExprError *error);

bool needs_builtin(const Needs *needs, Builtin builtin);

bool expr_names_let(const Expr *syntax, NamedList lets);
/* Whether an unbound expression, or a `let` that it names, calls an aggregate. */
bool expr_has_aggregate(const Expr *syntax, NamedList lets);
/* Whether a bound expression reads nothing of a record or a group. */
bool expr_is_constant(const Expr *expr);
/* NAN if it is no constant number. */
double expr_constant_number(const Expr *expr);
/* Adds the only record names for which a bound condition can hold; false if any name may do. */
bool expr_required_names(Arena *arena, const Expr *condition, StrList *names);
/* An aggregate's value and its condition; either may be NULL. */
Expr *aggregate_value(const Expr *aggregate);
Expr *aggregate_condition(const Expr *aggregate);
