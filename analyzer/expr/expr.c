#include "analyzer/expr/expr.h"

#include "analyzer/base/escape.h"

Expr *expr_fail(ExprError *error, size_t at, const char *format, ...) {
    if (error->message.n)
        return NULL;
    va_list args;
    va_start(args, format);
    buf_vprintf(&error->message, format, args);
    va_end(args);
    error->at = at;
    return NULL;
}

Expr *expr_new(Arena *arena, Op op, size_t at, Expr *const *args, size_t count, ExprError *error) {
    Expr *expr = arena_alloc(arena, sizeof *expr + count * sizeof(Expr *));
    *expr = (Expr){.op = op, .at = at, .count = count, .depth = 1, .size = 1};
    for (size_t i = 0; i < count; i++) {
        if (!args[i])
            return NULL;
        expr->args[i] = args[i];
        expr->depth = MAX_OF(expr->depth, args[i]->depth + 1);
        expr->size += args[i]->size;
    }
    if (expr->depth > EXPR_DEEPEST)
        return expr_fail(error, at, "this expression is nested deeper than the limit of %d levels",
                         EXPR_DEEPEST);
    if (expr->size > EXPR_LARGEST)
        return expr_fail(error, at, "this expression has more than the limit of %d parts",
                         EXPR_LARGEST);
    return expr;
}

static bool same_constant(Value a, Value b) {
    return a.kind == b.kind &&
           (a.kind == VALUE_TEXT ? str_eq(a.text, b.text) : a.number == b.number);
}

bool expr_same(const Expr *a, const Expr *b) {
    if (a->op != b->op || a->count != b->count || a->detail != b->detail || a->slot != b->slot ||
        a->of_begin != b->of_begin || !str_eq(a->name, b->name) ||
        !same_constant(a->constant, b->constant))
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (!expr_same(a->args[i], b->args[i]))
            return false;
    return true;
}

bool expr_is_name(Str text) {
    for (size_t i = 0; i < text.n; i++)
        if (!is_word(text.p[i]) && (text.p[i] != '.' || !i))
            return false;
    return text.n && !is_digit(*text.p);
}

void expr_write_string(Buf *out, Str text) {
    buf_addc(out, '"');
    for (size_t i = 0; i < text.n; i++) {
        if (text.p[i] == '"' || text.p[i] == '\\')
            buf_addc(out, '\\');
        buf_addc(out, text.p[i]);
    }
    buf_addc(out, '"');
}
