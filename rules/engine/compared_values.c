#include "rules/engine/compared_values.h"

enum { LONGEST_TEXT = 200 };

static void write_side(Buf *out, Env *env, const Expr *side, const char *otherwise,
                       bool is_duration) {
    Value value = expr_eval(side, env);
    if (side->op == OP_FIELD && side->of_begin)
        buf_adds(out, "begin.");
    buf_add(out, side->name.n ? side->name : str_of(otherwise));
    buf_adds(out, " is ");
    value_write_readable(out, value, is_duration);
}

static void write_comparison(Buf *out, Env *env, const Expr *comparison) {
    bool is_reversed = expr_is_constant(comparison->args[0]);
    const Expr *measured = comparison->args[is_reversed ? 1 : 0];
    const Expr *limit = comparison->args[is_reversed ? 0 : 1];
    bool is_duration = measured->time_power == 1 || limit->time_power == 1;
    if (expr_is_constant(measured) ||
        (measured->op == OP_FIELD && measured->detail == BUILTIN_MESSAGE))
        return;
    buf_separate(out, "; ");
    write_side(out, env, measured, "the value", is_duration);
    if (!op_is_ordering(comparison->op) && expr_is_constant(limit))
        return;
    buf_adds(out, ", ");
    write_side(out, env, limit, op_is_ordering(comparison->op) ? "the limit" : "the other",
               is_duration);
}

/* Only the parts that gave the condition its truth. */
static void write_parts(Buf *out, Env *env, const Expr *expr, Truth wanted) {
    if (out->n > LONGEST_TEXT || expr_truth(expr, env) != wanted)
        return;
    if (op_is_comparison(expr->op)) {
        write_comparison(out, env, expr);
    } else if (expr->op == OP_NOT) {
        write_parts(out, env, expr->args[0], wanted == TRUTH_TRUE ? TRUTH_FALSE : TRUTH_TRUE);
    } else if (expr->op == OP_AND || expr->op == OP_OR) {
        bool needs_all = expr->op == OP_AND && wanted == TRUTH_TRUE;
        size_t before = out->n;
        for (size_t i = 0; i < expr->count && (needs_all || out->n == before); i++)
            write_parts(out, env, expr->args[i], wanted);
    }
}

void compared_values_write(Buf *out, const Expr *condition, Env *env) {
    write_parts(out, env, condition, TRUTH_TRUE);
}
