/* Says what a condition that holds has read, so that a finding shows its value and its limit. */
#pragma once

#include "rules/engine/ruleset.h"

/* "p95 is 300 ms, the limit is 250 ms". Nothing for a condition that compares nothing. */
void compared_values_write(Buf *out, const Rule *rule, const Expr *condition, Env *env);
