/* Works out one row's values and its verdict, and hands it to the sink. */
#pragma once

#include "rules/engine/judgement.h"

/* Whether the row would pass, whatever its gaps hide. It makes no row. */
bool judge_surely_passes(const Rule *rule, const Subject *subject);

void judge_row(RuleState *state, Subject *subject);
