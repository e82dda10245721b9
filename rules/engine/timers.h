/* `at: begin + 1s`: whether an interval outlasts its deadline.
 *
 * A report asks when the interval closes, so an end that arrives late but is stamped in time still
 * counts. An alert cannot wait for that: for alerts, the interval is queued when
 * it opens, and fires once the clock has passed its deadline. */
#pragma once

#include "rules/engine/history.h"
#include "rules/engine/rule_state.h"

void timers_opened(RuleState *state, Record *interval);
void timers_closed(RuleState *state, Record *interval, Record *const *previous);
/* Fires the queued timers that have run out, and gives the next deadline, or INT64_MAX. */
int64_t timers_fire(RuleState *state, History *history);
void timers_free(RuleState *state);
