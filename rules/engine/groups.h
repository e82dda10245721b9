/* Adds a grouped rule's records to their groups. closing.h says when those are judged. */
#pragma once

#include "rules/engine/period.h"

void groups_start(RuleState *state);
void groups_free(RuleState *state);

/* `counts` is false for a record that only adds to covered(). */
void groups_add(RuleState *state, const Candidate *candidate, bool counts);
/* The period owns it. With a NULL `env`, its keys are unknown. */
Group *group_new(RuleState *state, Period *period, Env *env, uint64_t hash);
