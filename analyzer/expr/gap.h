/* What an expression would have read, had the evidence been whole. */
#pragma once

#include "analyzer/expr/builtins.h"
#include "analyzer/expr/expr.h"

/* An interval that the capture's edge cut after less than this is taken to be healthy. */
#define EDGE_GRACE_NS NS_PER_S

typedef enum {
    GAP_NONE,
    GAP_UNPAIRED, /* the value may have been in a begin or an end that is missing */
    GAP_CUT,
    GAP_NUMBER, /* a text had to serve as a number, and could not */
    GAP_HIDDEN,
    GAP_UNSAMPLED, /* an interval's thread has no samples for most of it */
} GapKind;

typedef struct {
    GapKind kind;
    Record *record;    /* borrowed */
    const Expr *field; /* NULL if the value came through a label or a function */
} Gap;

/* Why a field that the record lacks may have been there all the same. `at_begin` is how it was
 * read. */
GapKind gap_of_absence(const Record *record, bool at_begin);
/* Why there may be more to a message, or to a part of it, than what is there. */
GapKind gap_of_text(const Record *record, bool at_begin, Builtin builtin, Str text);
/* The start of a partial text, as far as it is known. */
Str gap_known_start(Str text);

ProblemKind gap_problem_kind(const Gap *gap);
/* The problem that it is, of no rule yet. Free its detail. */
Problem gap_problem(const Gap *gap, const Inputs *inputs);
