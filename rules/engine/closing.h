/* Decides when nothing more can join a grouped rule's rows, and has them judged then. */
#pragma once

#include "rules/engine/rule_state.h"

/* Starts the period of a `per` interval or window. If too many wait, the oldest is closed. */
void closing_add_span(RuleState *state, Span *span);
/* Closes the `per` rows that nothing more can join, and gives the next such moment. */
int64_t closing_advance(RuleState *state);
/* Closes the rows and forgets the intervals that are beyond the horizon. */
void closing_retire(RuleState *state);
void closing_finish(RuleState *state);
