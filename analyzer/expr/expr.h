/* Expressions: `log --predicate`'s syntax, with arithmetic and functions. expr_parse gives a tree
 * of names, bind.h resolves them for one place of use, and eval.h runs the result. */
#pragma once

#include "analyzer/expr/value.h"

enum { EXPR_DEEPEST = 200, EXPR_LARGEST = 20000, DEEPEST_PREV = 4 };

typedef enum {
    /* Only before binding. */
    OP_NAME,
    OP_CALL,
    OP_LIST,
    OP_IN,
    OP_BETWEEN,
    /* Only after. */
    OP_FIELD,
    OP_LABEL,
    OP_KEY,
    OP_PER,
    OP_AGGREGATE,
    OP_SPAN,
    OP_COVERED,
    OP_IS_NIL,
    OP_IF,
    OP_ABS,
    OP_PREV,
    OP_UNDER,
    /* Both. */
    OP_CONSTANT,
    OP_NOT,
    OP_NEGATE,
    OP_AND,
    OP_OR,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_COALESCE,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_LESS,
    OP_AT_MOST,
    OP_GREATER,
    OP_AT_LEAST,
    OP_CONTAINS,
    OP_BEGINSWITH,
    OP_ENDSWITH,
    OP_LIKE,
    OP_MATCHES,
} Op;

static inline bool op_is_of_group(Op op) {
    return op == OP_AGGREGATE || op == OP_SPAN || op == OP_COVERED;
}
static inline bool op_reads_record_or_group(Op op) {
    return op == OP_FIELD || op == OP_LABEL || op == OP_KEY || op == OP_PER || op == OP_PREV ||
           op == OP_UNDER || op_is_of_group(op);
}
static inline bool op_is_arithmetic(Op op) {
    return op == OP_ADD || op == OP_SUBTRACT || op == OP_MULTIPLY || op == OP_DIVIDE ||
           op == OP_NEGATE || op == OP_ABS;
}
static inline bool op_is_equality(Op op) {
    return op == OP_EQUAL || op == OP_UNEQUAL;
}
static inline bool op_is_ordering(Op op) {
    return op == OP_LESS || op == OP_AT_MOST || op == OP_GREATER || op == OP_AT_LEAST;
}
static inline bool op_is_text_test(Op op) {
    return op == OP_CONTAINS || op == OP_BEGINSWITH || op == OP_ENDSWITH || op == OP_LIKE ||
           op == OP_MATCHES;
}
/* Not IN and BETWEEN, which binding turns into these. */
static inline bool op_is_comparison(Op op) {
    return op_is_equality(op) || op_is_ordering(op) || op_is_text_test(op);
}

typedef enum {
    AGG_COUNT,
    AGG_SUM,
    AGG_MEAN,
    AGG_MIN,
    AGG_MAX,
    AGG_STDDEV,
    AGG_PERCENTILE, /* its percent is the expression's constant */
    AGG_FIRST,
    AGG_LAST,
    AGG_TOP,
    AGG_INCREASE,
    AGG_QUANTILE
} Aggregate;

enum { FOLD_CASE = 1, FOLD_ACCENTS = 2 };

typedef struct Expr {
    Op op;
    int detail;     /* a field's Builtin, an Aggregate, or a comparison's FOLD_ flags */
    int time_power; /* 1 for a duration, 0 for a plain number or a ratio of two durations */
    bool of_begin;  /* begin.KEY */
    size_t slot;    /* of a label, a key or an aggregate */
    size_t at;      /* where it stands in its source */
    size_t depth, size;
    Str name;
    Value constant;
    struct Matcher *matcher;
    struct Regex *frame_pattern; /* of under() */
    size_t count;
    struct Expr *args[];
} Expr;

typedef struct {
    Buf message;
    size_t at;
} ExprError;

/* Keeps the first error only. Always NULL. */
Expr *expr_fail(ExprError *error, size_t at, const char *format, ...) PRINTF_LIKE(3);

/* NULL if an argument is NULL, or if the tree passes a limit. */
Expr *expr_new(Arena *arena, Op op, size_t at, Expr *const *args, size_t count, ExprError *error);
/* The tree lives in the arena and borrows nothing from `source`. */
Expr *expr_parse(Arena *arena, Str source, ExprError *error);
/* Whether two bound trees always give the same value. */
bool expr_same(const Expr *a, const Expr *b);

/* Whether the text could be written in an expression as one name. */
bool expr_is_name(Str text);
/* As a string literal, which `log` reads the same way. */
void expr_write_string(Buf *out, Str text);
