/* The state of one aggregate in one group. Zeroed is empty. */
#pragma once

#include "analyzer/expr/bind.h"
#include "analyzer/expr/eval.h"
#include "analyzer/stats/series.h"

/* Welford's running form, which keeps its digits when the values are large and close together. */
typedef struct {
    double mean, squares; /* the sum of squared distances from the mean */
} Spread;

typedef struct {
    uint64_t count;
    bool has_lower_bound; /* only max() keeps one: of the values that are not yet known */
    double lower_bound;
    union {
        double number;
        Spread spread;
        Value value;
        Series *series;
        struct Histogram *histogram;
        VEC(Ranked) top;
    };
} Accumulator;

/* Whether it adds up differences between records. */
static inline bool aggregate_is_cumulative(const Expr *aggregate) {
    return aggregate->detail == AGG_INCREASE || aggregate->detail == AGG_QUANTILE;
}
/* Whether the record has what a cumulative aggregate reads, and so is the next one's baseline. */
bool aggregate_has_counter(const Expr *aggregate, Env *env);

/* Whether a number is all that it takes from a record. A count takes a 1. */
static inline bool aggregate_takes_only_numbers(const Expr *aggregate) {
    return !aggregate_is_cumulative(aggregate) && aggregate->detail != AGG_TOP &&
           aggregate->detail != AGG_FIRST && aggregate->detail != AGG_LAST;
}
/* For such an aggregate, or an increase. */
void accumulator_add_number(Accumulator *accumulator, const Expr *aggregate, double number);

/* Adds env->record, whose condition has held. `baseline` may be NULL. Gives the number that it
 * took, which is 1 for a count; or NAN. */
double accumulator_add(Accumulator *accumulator, const Expr *aggregate, Env *env, Record *baseline);
/* `aggregate` may be any that shares the state. The value borrows from the accumulator. With
 * `may_grow`, an interval that has not ended leaves a maximum unknown. */
Value accumulator_value(Accumulator *accumulator, const Expr *aggregate, bool may_grow);
/* Of the text that it keeps. */
size_t accumulator_bytes(const Accumulator *accumulator, const Expr *aggregate);
void accumulator_free(Accumulator *accumulator, const Expr *aggregate);
