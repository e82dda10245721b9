/* A rule's verdict, once its rows are in. Silence never passes: this is where a rule that saw
 * nothing says so, and why. */
#pragma once

#include "rules/engine/rule_state.h"

void verdict_settle(RuleState *state);
