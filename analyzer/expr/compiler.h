/* Turns bound expressions into one program, for the whole records of one topic and sort.
 *
 *     Compiler *compiler = compiler_new(inputs, record);
 *     Register slow = compile_truth(compiler, condition, labels, false);
 *     Program program = compiler_finish(compiler);
 *
 * Each function that gives a register gives NO_REGISTER for what only a tree can work out: a
 * regular expression or a folded text, which must not be tried in vain, and what reads samples or a
 * group. */
#pragma once

#include "analyzer/expr/bind.h"
#include "analyzer/expr/program.h"

typedef struct Compiler Compiler;

/* What they all have in common is worked out now, from this one. */
Compiler *compiler_new(const Inputs *inputs, Record *record);
/* Frees the compiler. */
Program compiler_finish(Compiler *compiler);

/* As expr_truth, or with `selecting` as expr_selects. `labels` are those that it may read. */
Register compile_truth(Compiler *compiler, const Expr *expr, NamedList labels, bool selecting);
/* As expr_number. */
Register compile_number(Compiler *compiler, const Expr *expr);
Register compile_constant(Compiler *compiler, double answer);
/* The truth of `a` OR `b`. */
Register compile_either(Compiler *compiler, Register a, Register b);
Register compile_not(Compiler *compiler, Register truth);

/* Whether the register holds that answer for every record. */
bool compiler_knows(const Compiler *compiler, Register truth, double answer);
/* Whether it is the same for every record. */
bool compiler_finds_constant(const Compiler *compiler, const Expr *expr);
