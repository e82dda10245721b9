/* Many expressions about one sort of record, as one flat array of steps that runs once for a
 * record. Each field is read once, and equal subexpressions are one step. compiler.h makes it.
 *
 * It gives what eval.h gives, for a record that is whole. Where that would meet a gap in the
 * evidence, a program gives up, and the trees explain the record. */
#pragma once

#include "analyzer/expr/eval.h"

/* A place among a record's answers. Each is a number, with NAN for unknown, or one of the truths
 * below. These make AND a minimum and OR a maximum. */
typedef uint32_t Register;
#define NO_REGISTER UINT32_MAX
#define ANSWER_FALSE 0.0
#define ANSWER_UNKNOWN 0.5
#define ANSWER_TRUE 1.0

static inline double answer_of(Truth truth) {
    return truth == TRUTH_TRUE ? ANSWER_TRUE : truth == TRUTH_FALSE ? ANSWER_FALSE : ANSWER_UNKNOWN;
}

typedef enum {
    STEP_CONSTANT,
    /* These read slots. */
    STEP_IS_KNOWN,
    STEP_NUMBER,
    STEP_TRUTH,
    STEP_MATCH,
    /* These read registers. */
    STEP_ADD,
    STEP_SUBTRACT,
    STEP_MULTIPLY,
    STEP_DIVIDE,
    STEP_ABS,
    STEP_FINITE, /* an infinite number is unknown */
    STEP_ABOVE,
    STEP_AT_LEAST,
    STEP_EQUAL,
    STEP_AND,
    STEP_OR,
    STEP_CHOOSE, /* by a truth: the one for true, for false, or for unknown */
} StepKind;

enum { STEP_INPUTS = 4 };

typedef struct {
    Register result;
    uint32_t inputs[STEP_INPUTS];
    bool selecting;
    const Expr *expr; /* the field, or the comparison of a match */
} Step;

/* Steps of one kind that do not read each other, and so run in one tight loop. */
typedef struct {
    StepKind kind;
    uint32_t count;
} StepRun;

/* A value that steps read. */
typedef struct {
    const Expr *field; /* NULL for a constant */
    size_t back;       /* 0 for the record itself, and 1 for the one before it */
    bool is_time;
    Value value;
} Slot;

/* Zeroed is empty. */
typedef struct {
    VEC(Slot) slots;
    VEC(Slot *) fields; /* the slots to fill for each record */
    VEC(Step) steps;
    VEC(StepRun) runs;
    VEC(double) constants; /* by register */
} Program;

/* The records of one topic are of so many sorts: intervals or not, and signposts or not. */
enum { RECORD_SORTS = 4 };
static inline size_t record_sort(const Record *record) {
    return (record->kind == RECORD_INTERVAL ? 2U : 0U) +
           (record->event_type == EVENT_SIGNPOST ? 1U : 0U);
}

void program_free(Program *program);

/* `answers` must have begun as a copy of the constants, and can be used again. `env` has a record
 * that lacks no half, and no gap yet. False if it gave up. */
bool program_run(Program *program, Env *env, double *answers);
