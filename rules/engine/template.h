/* Text with {field} or {label} in it, for `say` and for the arguments of `run`. */
#pragma once

#include "analyzer/expr/bind.h"
#include "analyzer/expr/eval.h"

typedef struct {
    Str text;   /* comes first */
    Expr *expr; /* NULL in the last piece */
} Piece;
typedef VEC(Piece) Template;

/* Only a name in braces is a placeholder: {{name}} is that text, and ${NAME} is left alone. */
bool template_parse(const Binding *binding, Str source, Template *template, ExprError *error);
/* Values are rounded, and durations get a unit. */
void template_write_message(Buf *out, const Template *template, Env *env);
/* For a program: each value is exact and clear, and an unknown one is empty. */
void template_write_argument(Buf *out, const Template *template, Env *env);
