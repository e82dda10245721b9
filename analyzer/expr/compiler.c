#include "analyzer/expr/compiler.h"

/* What is wanted of an expression's value. */
typedef enum {
    WANT_OPERAND, /* a number, which may be infinite on its way through arithmetic */
    WANT_NUMBER,
    WANT_KNOWN,
    WANT_TRUTH,
    WANT_MATCH,
} Want;

/* It has no padding, so that it can be a key. */
typedef struct {
    const Expr *comparison; /* of a match, whose left side this is */
    uint32_t right;         /* the slot of its right side */
    uint16_t want;
    uint8_t back, selecting;
} Use;

typedef struct {
    StepKind kind;
    Step step;
    size_t level; /* above that of each step that it reads */
    bool is_wanted;
} Pending;

struct Compiler {
    Env env;
    NamedList labels;
    Program program;
    VEC(Pending) pending; /* by register */
    Map registers, slots, compiled;
};

Compiler *compiler_new(const Inputs *inputs, Record *record) {
    Compiler *compiler = NEW(Compiler);
    compiler->env = (Env){.inputs = inputs, .record = record, .previous = no_previous};
    return compiler;
}

static size_t register_inputs(StepKind kind) {
    if (kind < STEP_ADD)
        return 0;
    return kind == STEP_CHOOSE ? STEP_INPUTS : kind == STEP_ABS || kind == STEP_FINITE ? 1 : 2;
}

/* `detail` tells apart steps whose inputs are the same. */
static Register add_step(Compiler *compiler, StepKind kind, Step step, uint64_t detail) {
    size_t level = 0;
    for (size_t i = 0; i < register_inputs(kind); i++) {
        if (step.inputs[i] == NO_REGISTER)
            return NO_REGISTER;
        level = MAX_OF(level, compiler->pending.at[step.inputs[i]].level + 1);
    }
    const uint64_t key[] = {kind,           detail,         step.selecting, step.inputs[0],
                            step.inputs[1], step.inputs[2], step.inputs[3]};
    step.result = (Register)map_place(&compiler->registers, KEY_OF(key));
    if (step.result == compiler->pending.n) {
        VEC_PUSH(compiler->pending, (Pending){.kind = kind, .step = step, .level = level});
        VEC_PUSH(compiler->program.constants, NAN);
    }
    return step.result;
}

static Register combine(Compiler *compiler, StepKind kind, Register a, Register b) {
    return add_step(compiler, kind, (Step){.inputs = {a, b}}, 0);
}

Register compile_constant(Compiler *compiler, double answer) {
    uint64_t bits;
    memcpy(&bits, &answer, sizeof bits);
    Register result = add_step(compiler, STEP_CONSTANT, (Step){0}, bits);
    compiler->program.constants.at[result] = answer;
    return result;
}

bool compiler_knows(const Compiler *compiler, Register truth, double answer) {
    return truth != NO_REGISTER && compiler->program.constants.at[truth] == answer;
}

static Register chain(Compiler *compiler, StepKind kind, Register a, Register b) {
    double decisive = kind == STEP_AND ? ANSWER_FALSE : ANSWER_TRUE;
    if (compiler_knows(compiler, a, decisive) ||
        compiler_knows(compiler, b, ANSWER_TRUE - decisive))
        return a;
    if (compiler_knows(compiler, b, decisive) ||
        compiler_knows(compiler, a, ANSWER_TRUE - decisive))
        return b;
    return combine(compiler, kind, a, b);
}

static Register negation(Compiler *compiler, Register truth) {
    double constant = truth == NO_REGISTER ? NAN : compiler->program.constants.at[truth];
    if (!isnan(constant))
        return compile_constant(compiler, ANSWER_TRUE - constant);
    return combine(compiler, STEP_SUBTRACT, compile_constant(compiler, ANSWER_TRUE), truth);
}

static Register choose(Compiler *compiler, Register truth, Register yes, Register no,
                       double unknown) {
    if (compiler_knows(compiler, truth, ANSWER_TRUE))
        return yes;
    if (compiler_knows(compiler, truth, ANSWER_FALSE))
        return no;
    Register otherwise = compile_constant(compiler, unknown);
    return add_step(compiler, STEP_CHOOSE, (Step){.inputs = {truth, yes, no, otherwise}}, 0);
}

static uint32_t add_slot(Compiler *compiler, Slot slot, Buf *key) {
    size_t place = map_place(&compiler->slots, buf_str(key));
    if (place == compiler->program.slots.n)
        VEC_PUSH(compiler->program.slots, slot);
    buf_free(key);
    return (uint32_t)place;
}

static uint32_t slot_of_field(Compiler *compiler, const Expr *field, size_t back) {
    Buf key = {0};
    buf_printf(&key, "field %zu %d %d ", back, field->detail, field->of_begin);
    buf_add(&key, field->name);
    return add_slot(compiler,
                    (Slot){.field = field,
                           .back = back,
                           .is_time = builtin_is_time((Builtin)field->detail) && !field->of_begin},
                    &key);
}

static uint32_t slot_of_constant(Compiler *compiler, Value value) {
    Buf key = {0};
    buf_printf(&key, "constant %d %a ", value.kind, value.number);
    buf_add(&key, value.kind == VALUE_TEXT ? value.text : STR(""));
    return add_slot(compiler, (Slot){.value = value}, &key);
}

/* Where a built-in is absent, a record's own field of that name stands in. */
static bool is_same_for_all(const Expr *field, const Record *record) {
    const Topic *topic = record->topic;
    switch (field->of_begin ? BUILTIN_NONE : field->detail) {
    case BUILTIN_NAME: return topic->name.n > 0;
    case BUILTIN_SIGNPOST_NAME: return topic->name.n && record_is_of_signposts(record);
    case BUILTIN_SUBSYSTEM: return topic->subsystem.n > 0;
    case BUILTIN_CATEGORY: return topic->category.n > 0;
    case BUILTIN_PAIRING: return record->kind == RECORD_INTERVAL;
    default: return false;
    }
}

bool compiler_finds_constant(const Compiler *compiler, const Expr *expr) {
    if (expr->op == OP_FIELD)
        return is_same_for_all(expr, compiler->env.record);
    for (size_t i = 0; i < expr->count; i++)
        if (!compiler_finds_constant(compiler, expr->args[i]))
            return false;
    return !op_reads_record_or_group(expr->op);
}

static double unknown_for(Use use) {
    if (use.want == WANT_KNOWN)
        return ANSWER_FALSE;
    return use.want == WANT_OPERAND || use.want == WANT_NUMBER ? NAN : ANSWER_UNKNOWN;
}

static Register fold(Compiler *compiler, const Expr *expr, Use use) {
    Env env = compiler->env;
    env.selecting = use.selecting;
    Value value = expr_eval(expr, &env);
    double answer;
    switch (use.want) {
    case WANT_OPERAND: answer = expr_number(expr, &env); break;
    case WANT_NUMBER: answer = expr_as_number(&value, expr, &env); break;
    case WANT_KNOWN: answer = answer_of(truth_of(value_is_known(value))); break;
    case WANT_TRUTH: answer = answer_of(expr_truth(expr, &env)); break;
    default:
        if (compiler->program.slots.at[use.right].field)
            return NO_REGISTER;
        answer = answer_of(
            expr_match(use.comparison, &value, &compiler->program.slots.at[use.right].value, &env));
    }
    return env.gap.kind ? NO_REGISTER : compile_constant(compiler, answer);
}

static Register read_field(Compiler *compiler, const Expr *field, Use use) {
    Step step = {.inputs = {slot_of_field(compiler, field, use.back)}, .expr = field};
    if (use.want == WANT_KNOWN)
        return add_step(compiler, STEP_IS_KNOWN, step, 0);
    if (use.want == WANT_OPERAND || use.want == WANT_NUMBER)
        return add_step(compiler, STEP_NUMBER, step, 0);
    step.selecting = use.selecting;
    if (use.want == WANT_TRUTH)
        return add_step(compiler, STEP_TRUTH, step, 0);
    Op op = op_is_equality(use.comparison->op) ? OP_EQUAL : use.comparison->op;
    step.inputs[1] = use.right;
    step.expr = use.comparison;
    return add_step(compiler, STEP_MATCH, step, 2 * op + (use.comparison->args[0] == field));
}

static Register compile(Compiler *compiler, const Expr *expr, Use use);

static Register compile_for(Compiler *compiler, const Expr *expr, Want want, Use use) {
    return compile(compiler, expr, (Use){.want = (uint16_t)want, .selecting = use.selecting});
}

static Register arithmetic(Compiler *compiler, const Expr *expr, Use use) {
    Register left = compile_for(compiler, expr->args[0], WANT_OPERAND, use);
    if (expr->op == OP_ABS)
        return combine(compiler, STEP_ABS, left, 0);
    if (expr->op == OP_NEGATE)
        return combine(compiler, STEP_MULTIPLY, left, compile_constant(compiler, -1));
    Register right = compile_for(compiler, expr->args[1], WANT_OPERAND, use);
    switch (expr->op) {
    case OP_ADD: return combine(compiler, STEP_ADD, left, right);
    case OP_SUBTRACT: return combine(compiler, STEP_SUBTRACT, left, right);
    case OP_MULTIPLY: return combine(compiler, STEP_MULTIPLY, left, right);
    default: return combine(compiler, STEP_DIVIDE, left, right);
    }
}

static Register from_truth(Compiler *compiler, Register truth, Use use) {
    if (use.want == WANT_TRUTH)
        return truth;
    if (use.want == WANT_MATCH)
        return NO_REGISTER;
    Register yes = compile_constant(compiler, 1);
    Register no = use.want == WANT_KNOWN ? yes : compile_constant(compiler, 0);
    return choose(compiler, truth, yes, no, unknown_for(use));
}

static Register from_number(Compiler *compiler, Register number, Use use) {
    if (use.want == WANT_OPERAND)
        return number;
    Register finite = combine(compiler, STEP_FINITE, number, 0);
    if (use.want == WANT_NUMBER)
        return finite;
    if (use.want != WANT_MATCH) {
        Register is_zero = combine(compiler, STEP_EQUAL, finite, compile_constant(compiler, 0));
        return from_truth(compiler, negation(compiler, is_zero), use);
    }
    Slot right = compiler->program.slots.at[use.right];
    if (right.field || right.value.kind != VALUE_NUMBER || !op_is_equality(use.comparison->op))
        return NO_REGISTER;
    return combine(compiler, STEP_EQUAL, finite, compile_constant(compiler, right.value.number));
}

static Register match(Compiler *compiler, const Expr *expr, Use use) {
    const Expr *right = expr->args[1];
    Env env = compiler->env;
    env.selecting = use.selecting;
    Use left = {.want = WANT_MATCH, .comparison = expr, .selecting = use.selecting};
    if (expr->matcher)
        return NO_REGISTER;
    if (compiler_finds_constant(compiler, right))
        left.right = slot_of_constant(compiler, expr_eval(right, &env));
    else if (right->op == OP_FIELD)
        left.right = slot_of_field(compiler, right, 0);
    else
        return NO_REGISTER;
    return env.gap.kind ? NO_REGISTER : compile(compiler, expr->args[0], left);
}

static Register ordering(Compiler *compiler, const Expr *expr, Use use) {
    bool is_reversed = expr->op == OP_LESS || expr->op == OP_AT_MOST;
    bool allows_equal = expr->op == OP_AT_LEAST || expr->op == OP_AT_MOST;
    Register high = compile_for(compiler, expr->args[is_reversed ? 1 : 0], WANT_OPERAND, use);
    Register low = compile_for(compiler, expr->args[is_reversed ? 0 : 1], WANT_OPERAND, use);
    return combine(compiler, allows_equal ? STEP_AT_LEAST : STEP_ABOVE, high, low);
}

static Register condition(Compiler *compiler, const Expr *expr, Use use) {
    if (op_is_ordering(expr->op))
        return ordering(compiler, expr, use);
    if (expr->op == OP_UNEQUAL)
        return negation(compiler, match(compiler, expr, use));
    if (op_is_comparison(expr->op))
        return match(compiler, expr, use);
    if (expr->op == OP_IS_NIL)
        return negation(compiler, compile_for(compiler, expr->args[0], WANT_KNOWN, use));
    Register truth = compile_for(compiler, expr->args[0], WANT_TRUTH, use);
    for (size_t i = 1; i < expr->count; i++) {
        Register term = compile_for(compiler, expr->args[i], WANT_TRUTH, use);
        truth = chain(compiler, expr->op == OP_AND ? STEP_AND : STEP_OR, truth, term);
    }
    return expr->op == OP_NOT ? negation(compiler, truth) : truth;
}

static Register branches(Compiler *compiler, const Expr *expr, Use use) {
    size_t conditions = expr->count / 2;
    Register rest = expr->count % 2 ? compile(compiler, expr->args[expr->count - 1], use)
                                    : compile_constant(compiler, unknown_for(use));
    while (conditions--) {
        Register truth = compile_for(compiler, expr->args[2 * conditions], WANT_TRUTH, use);
        Register yes = compile(compiler, expr->args[2 * conditions + 1], use);
        rest = choose(compiler, truth, yes, rest, unknown_for(use));
    }
    return rest;
}

/* These only pass on another expression's value, so what is wanted of them is wanted of that. */
static Register pass_on(Compiler *compiler, const Expr *expr, Use use) {
    if (use.want == WANT_OPERAND)
        use.want = WANT_NUMBER;
    if (expr->op == OP_IF)
        return branches(compiler, expr, use);
    if (expr->op == OP_LABEL)
        return use.selecting ? NO_REGISTER
                             : compile(compiler, compiler->labels.at[expr->slot].expr, use);
    const Expr *first = expr->args[0];
    if (expr->op == OP_PREV) {
        use.back++;
        return first->op == OP_FIELD || first->op == OP_PREV ? compile(compiler, first, use)
                                                             : NO_REGISTER;
    }
    Register is_known = compile_for(compiler, first, WANT_KNOWN, use);
    Register value = compile(compiler, first, use);
    return choose(compiler, is_known, value, compile(compiler, expr->args[1], use), NAN);
}

static Register compile_anew(Compiler *compiler, const Expr *expr, Use use) {
    if (!use.back && compiler_finds_constant(compiler, expr))
        return fold(compiler, expr, use);
    switch (expr->op) {
    case OP_FIELD: return read_field(compiler, expr, use);
    case OP_IF:
    case OP_LABEL:
    case OP_PREV:
    case OP_COALESCE: return pass_on(compiler, expr, use);
    default: break;
    }
    if (op_is_arithmetic(expr->op))
        return from_number(compiler, arithmetic(compiler, expr, use), use);
    if (op_reads_record_or_group(expr->op))
        return NO_REGISTER;
    return from_truth(compiler, condition(compiler, expr, use), use);
}

/* Labels that each read the one before twice would otherwise take for ever. */
static Register compile(Compiler *compiler, const Expr *expr, Use use) {
    const struct {
        const Expr *expr;
        Use use;
    } key = {expr, use};
    const MapEntry *known = map_find(&compiler->compiled, KEY_OF(key));
    if (known)
        return (Register)known->number;
    Register result = compile_anew(compiler, expr, use);
    map_put(&compiler->compiled, KEY_OF(key))->number = result;
    return result;
}

static Register want(Compiler *compiler, Register result) {
    if (result != NO_REGISTER)
        compiler->pending.at[result].is_wanted = true;
    return result;
}

Register compile_truth(Compiler *compiler, const Expr *expr, NamedList labels, bool selecting) {
    compiler->labels = labels;
    return want(compiler,
                compile(compiler, expr, (Use){.want = WANT_TRUTH, .selecting = selecting}));
}

Register compile_number(Compiler *compiler, const Expr *expr) {
    return want(compiler, compile(compiler, expr, (Use){.want = WANT_OPERAND}));
}

Register compile_either(Compiler *compiler, Register a, Register b) {
    return want(compiler, chain(compiler, STEP_OR, a, b));
}

Register compile_not(Compiler *compiler, Register truth) {
    return want(compiler, negation(compiler, truth));
}

/* A step comes after all that it reads. */
static void keep_only_wanted(Compiler *compiler) {
    for (size_t place = compiler->pending.n; place--;) {
        const Pending *pending = &compiler->pending.at[place];
        for (size_t i = 0; pending->is_wanted && i < register_inputs(pending->kind); i++)
            want(compiler, pending->step.inputs[i]);
    }
    size_t kept = 0;
    VEC_EACH (const Pending, pending, compiler->pending)
        if (pending->is_wanted && pending->kind != STEP_CONSTANT)
            compiler->pending.at[kept++] = *pending;
    compiler->pending.n = kept;
}

static int by_level_and_kind(const void *left, const void *right) {
    const Pending *a = left, *b = right;
    if (a->level != b->level)
        return COMPARE(a->level, b->level);
    return a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(a->step.result, b->step.result);
}

static void list_fields(Program *program, const Compiler *compiler) {
    bool *is_read = mem_zeroed(program->slots.n + 1, sizeof *is_read);
    VEC_EACH (const Pending, pending, compiler->pending) {
        if (pending->kind < STEP_ADD)
            is_read[pending->step.inputs[0]] = true;
        if (pending->kind == STEP_MATCH)
            is_read[pending->step.inputs[1]] = true;
    }
    for (size_t i = 0; i < program->slots.n; i++)
        if (is_read[i] && program->slots.at[i].field)
            VEC_PUSH(program->fields, &program->slots.at[i]);
    free(is_read);
}

Program compiler_finish(Compiler *compiler) {
    Program program = compiler->program;
    keep_only_wanted(compiler);
    VEC_SORT(compiler->pending, by_level_and_kind);
    list_fields(&program, compiler);
    VEC_EACH (const Pending, pending, compiler->pending) {
        if (!program.runs.n || program.runs.at[program.runs.n - 1].kind != pending->kind)
            VEC_PUSH(program.runs, (StepRun){.kind = pending->kind});
        program.runs.at[program.runs.n - 1].count++;
        VEC_PUSH(program.steps, pending->step);
    }
    map_free(&compiler->registers, NULL);
    map_free(&compiler->slots, NULL);
    map_free(&compiler->compiled, NULL);
    free(compiler->pending.at);
    free(compiler);
    return program;
}
