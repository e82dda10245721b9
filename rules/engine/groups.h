/* A grouped rule's rows, from their first record until they are judged. */
#pragma once

#include "rules/engine/rule_state.h"

void groups_start(RuleState *state);
void groups_free(RuleState *state);

/* An interval of the rule's `per` has opened. */
void groups_span_opened(RuleState *state, Span *span);
/* Opens the windows of a `per` duration, up to the clock. */
void groups_open_windows(RuleState *state);
/* `counts` is false for a record that only adds to covered(). */
void groups_add(RuleState *state, const Candidate *candidate, bool counts);

/* Closes the `per` rows that nothing more can join, and gives the next such moment. */
int64_t groups_close_ready(RuleState *state);
/* Closes the rows and forgets the intervals that are beyond the horizon. */
void groups_retire(RuleState *state);
void groups_close_all(RuleState *state);
