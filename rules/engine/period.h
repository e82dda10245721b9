/* The rows of one `per` interval or window, or of a whole rule, and the time that they measure. */
#pragma once

#include "rules/engine/aggregate.h"
#include "rules/engine/ranges.h"
#include "rules/engine/rule_state.h"

typedef struct Group {
    Link link;
    struct Group *next;
    struct Period *period;
    Value *keys;
    Record *unended;             /* of its open intervals, the hardest to excuse; may be NULL */
    bool may_grow;               /* that one is not excused */
    Record *anchor;              /* its slowest interval, or else its first record */
    struct Standouts *standouts; /* by slot, for offenders.h; may be NULL */
    size_t bytes;                /* of the texts that it keeps */
    bool capped, saw_hidden;
    Ranges covered; /* since the period was last settled */
    int64_t covered_ns;
    Accumulator accumulators[];
} Group;

typedef struct Period {
    Record *interval; /* NULL for a whole rule */
    int64_t start_ns;
    Group *first, *last;
    bool capped;
    int64_t settled_ns;  /* `during` and `outside` are accounted for up to here */
    int64_t excluded_ns; /* by them */
    double span_ms;      /* once it closes; NAN if unknown */
} Period;

Period *period_new(Record *interval, int64_t start_ns);
/* With its groups. It accepts NULL. */
void period_free(RuleState *state, Period *period);

/* Accounts for `during`, `outside` and covered() up to `to_ns`, so that what is older can go. */
void period_settle(RuleState *state, Period *period, int64_t to_ns);
/* Settles it to its end and sets span_ms. False if it lies wholly outside the rule's inputs. */
bool period_measure(RuleState *state, Period *period, int64_t end_ns);
/* The last moment that the input covers so far. */
int64_t input_reach_ns(const SharedState *shared, const Input *input);
