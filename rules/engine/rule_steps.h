/* One rule at work. A record goes through timers.c (`at: begin + 1s`), select.c (where, during,
 * outside), groups.c (by, per, aggregates) and judge.c (a row and its verdict), which hands the row
 * to the sink. At the end, verdict.c sums the rule up. A step calls only those after it. */
#pragma once

#include "rules/engine/history.h"
#include "rules/engine/rule_state.h"

RuleState *state_new(const Rule *rule, SharedState *shared);
void state_free(RuleState *state);

/* An interval of the rule's `from` has opened: the first is for any rule, and the second for one
 * with `at`. `previous` has DEEPEST_PREV entries. */
void state_note_opening(RuleState *state, const Record *interval);
void state_opened(RuleState *state, Record *interval, Record *const *previous);
/* Any other record of its `from`, or an interval that has closed. */
void state_take(RuleState *state, Record *record, Record *const *previous);

/* Whether it has work to do as time passes, and so needs groups_retire. */
bool state_follows_clock(const RuleState *state);
/* For a rule that is awake, these do what the shared clock allows, and give the moment after which
 * there is more to do. The first comes before the joins release their records. The second comes
 * after, and clears `is_awake` if there is nothing more. */
int64_t state_open_due(RuleState *state, History *history);
int64_t state_close_due(RuleState *state);
/* Once the joins are empty: judges all that is left, and completes the result. */
void state_finish(RuleState *state);
