#include "rules/engine/compared_values.h"

enum { LONGEST_TEXT = 200 };

typedef struct {
    Buf *out;
    const Rule *rule;
    Env *env;

} Describing;

static Str name_of(const Rule *rule, const Expr *expr) {
    switch (expr->op) {
    case OP_FIELD: return expr->name;
    case OP_LABEL: return rule->show.at[expr->slot].name;
    case OP_KEY: return rule->by.at[expr->slot].name;
    default: return (Str){0};
    }
}

static bool is_fixed(const Expr *expr) {
    bool is_arithmetic = expr->op == OP_ADD || expr->op == OP_SUBTRACT || expr->op == OP_MULTIPLY ||
                         expr->op == OP_DIVIDE;
    return expr->op == OP_CONSTANT ||
           (is_arithmetic && is_fixed(expr->args[0]) && is_fixed(expr->args[1]));
}

static void write_side(const Describing *describing, const Expr *side, const char *otherwise,
                       bool is_duration) {
    Str name = name_of(describing->rule, side);
    Value value = expr_eval(side, describing->env);
    if (side->op == OP_FIELD && side->of_begin)
        buf_adds(describing->out, "begin.");
    buf_add(describing->out, name.n ? name : str_of(otherwise));
    buf_adds(describing->out, " is ");
    value_write_readable(describing->out, value, is_duration);
}

static void write_comparison(const Describing *describing, const Expr *comparison) {
    bool is_reversed = is_fixed(comparison->args[0]);
    const Expr *measured = comparison->args[is_reversed ? 1 : 0];
    const Expr *limit = comparison->args[is_reversed ? 0 : 1];
    bool is_duration = measured->time_power == 1 || limit->time_power == 1;
    if (is_fixed(measured) || (measured->op == OP_FIELD && measured->detail == BUILTIN_MESSAGE))
        return;
    buf_separate(describing->out, "; ");
    write_side(describing, measured, "the value", is_duration);
    if (!op_is_ordering(comparison->op) && is_fixed(limit))
        return;
    buf_adds(describing->out, ", ");
    write_side(describing, limit, op_is_ordering(comparison->op) ? "the limit" : "the other",
               is_duration);
}

/* Only the parts that gave the condition its truth. */
static void write_parts(const Describing *describing, const Expr *expr, Truth wanted) {
    if (describing->out->n > LONGEST_TEXT || expr_truth(expr, describing->env) != wanted)
        return;
    if (op_is_comparison(expr->op)) {
        write_comparison(describing, expr);
    } else if (expr->op == OP_NOT) {
        write_parts(describing, expr->args[0], wanted == TRUTH_TRUE ? TRUTH_FALSE : TRUTH_TRUE);
    } else if (expr->op == OP_AND || expr->op == OP_OR) {
        bool needs_all = expr->op == OP_AND && wanted == TRUTH_TRUE;
        size_t before = describing->out->n;
        for (size_t i = 0; i < expr->count && (needs_all || describing->out->n == before); i++)
            write_parts(describing, expr->args[i], wanted);
    }
}

void compared_values_write(Buf *out, const Rule *rule, const Expr *condition, Env *env) {
    write_parts(&(Describing){.out = out, .rule = rule, .env = env}, condition, TRUTH_TRUE);
}
