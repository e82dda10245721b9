/* Tells the observer at once of each row that a person or an action should hear of. It keeps none.
 */
#pragma once

#include "rules/engine/judgement.h"

bool alert_sink_wants(const Rule *rule);
void alert_sink_take(RuleState *state, const Judgement *judgement);
