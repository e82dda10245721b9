/* Says what a condition that holds has read, so that a finding shows its value and its limit. */
#pragma once

#include "analyzer/expr/bind.h"
#include "analyzer/expr/eval.h"

/* "p95 is 300 ms, the limit is 250 ms". Nothing for a condition that compares nothing. */
void compared_values_write(Buf *out, const Expr *condition, Env *env);
