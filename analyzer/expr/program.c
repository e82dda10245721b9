#include "analyzer/expr/program.h"

void program_free(Program *program) {
    free(program->slots.at);
    free(program->fields.at);
    free(program->steps.at);
    free(program->runs.at);
    free(program->constants.at);
}

static void fill_slot(Slot *slot, Env *env) {
    Builtin builtin = (Builtin)slot->field->detail;
    double ms = slot->is_time ? builtin_ms(builtin, env->record, false, env->inputs) : NAN;
    if (isnan(ms))
        slot->value = expr_field(slot->field, env);
    else
        slot->value = (Value){.kind = VALUE_NUMBER, .number = ms};
}

static void fill_slots(Program *program, Env *env) {
    Record *record = env->record;
    VEC_EACH (Slot *const, each, program->fields) {
        Slot *slot = *each;
        env->record = slot->back ? env->previous[slot->back - 1] : record;
        if (env->record)
            fill_slot(slot, env);
        else
            slot->value = value_absent();
    }
    env->record = record;
}

static inline double number_of(const Value *value, const Step *step, Env *env) {
    return value_is_known(*value) && !isnan(value->number) ? value->number
                                                           : expr_as_number(value, step->expr, env);
}

static inline Env *env_for(const Step *step, Env *env) {
    env->selecting = step->selecting;
    return env;
}

/* Most limits are not reached, so each asks first whether it is false. */
static inline double is_above(double high, double low) {
    if (high <= low)
        return ANSWER_FALSE;
    return high > low ? ANSWER_TRUE : ANSWER_UNKNOWN;
}

static inline double is_at_least(double high, double low) {
    if (high < low)
        return ANSWER_FALSE;
    return high >= low ? ANSWER_TRUE : ANSWER_UNKNOWN;
}

static inline double is_equal(double a, double b) {
    if (islessgreater(a, b))
        return ANSWER_FALSE;
    return a == b ? ANSWER_TRUE : ANSWER_UNKNOWN;
}

#define INPUT(n) answers[step->inputs[n]]
#define SLOT(n) (&program->slots.at[step->inputs[n]].value)
#define EACH_STEP(formula)                 \
    for (; step < end; step++) {           \
        answers[step->result] = (formula); \
    }                                      \
    break

bool program_run(Program *program, Env *env, double *answers) {
    const Step *step = program->steps.at;
    fill_slots(program, env);
    VEC_EACH (const StepRun, run, program->runs) {
        const Step *end = step + run->count;
        switch (run->kind) {
        case STEP_ADD: EACH_STEP(INPUT(0) + INPUT(1));
        case STEP_SUBTRACT: EACH_STEP(INPUT(0) - INPUT(1));
        case STEP_MULTIPLY: EACH_STEP(INPUT(0) * INPUT(1));
        case STEP_DIVIDE: EACH_STEP(INPUT(1) != 0 ? INPUT(0) / INPUT(1) : NAN);
        case STEP_ABS: EACH_STEP(fabs(INPUT(0)));
        case STEP_FINITE: EACH_STEP(isfinite(INPUT(0)) ? INPUT(0) : NAN);
        case STEP_ABOVE: EACH_STEP(is_above(INPUT(0), INPUT(1)));
        case STEP_AT_LEAST: EACH_STEP(is_at_least(INPUT(0), INPUT(1)));
        case STEP_EQUAL: EACH_STEP(is_equal(INPUT(0), INPUT(1)));
        case STEP_AND: EACH_STEP(MIN_OF(INPUT(0), INPUT(1)));
        case STEP_OR: EACH_STEP(MAX_OF(INPUT(0), INPUT(1)));
        case STEP_CHOOSE:
            EACH_STEP(INPUT(INPUT(0) == ANSWER_TRUE ? 1 : INPUT(0) == ANSWER_FALSE ? 2 : 3));
        case STEP_IS_KNOWN: EACH_STEP(value_is_known(*SLOT(0)) ? ANSWER_TRUE : ANSWER_FALSE);
        case STEP_NUMBER: EACH_STEP(number_of(SLOT(0), step, env));
        case STEP_TRUTH: EACH_STEP(answer_of(expr_as_truth(SLOT(0), env_for(step, env))));
        case STEP_MATCH:
            EACH_STEP(answer_of(expr_match(step->expr, SLOT(0), SLOT(1), env_for(step, env))));
        case STEP_CONSTANT: break;
        }
    }
    env->selecting = false;
    return env->gap.kind == GAP_NONE;
}
