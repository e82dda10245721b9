/* Counts every row in its rule's RuleResult, and keeps the worst of them for the report. */
#pragma once

#include "rules/engine/judgement.h"

void report_sink_take(RuleState *state, const Judgement *judgement);
