/* The fixed windows of a rule whose `per` is a duration. */
#pragma once

#include "rules/engine/rule_state.h"

/* Opens them up to the clock, wherever some input covers the time. */
void windows_open(RuleState *state);
