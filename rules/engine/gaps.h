/* Tells whether a gap in the evidence could have changed a rule's verdict, and notes it if so. */
#pragma once

#include "rules/engine/rule_state.h"

void gaps_start(RuleState *state);
void gaps_free(RuleState *state);

/* For a gap that is known to matter. */
void gaps_note(RuleState *state, const Gap *gap);
/* For an interval that lacks a begin or an end. Whether the capture's edge excuses it is known
 * only when the input has ended. */
void gaps_note_unpaired(RuleState *state, Record *interval);

/* Whether nothing need be known of its missing half. Ask only once its name's others have ended. */
bool gaps_excuse(const RuleState *state, const Record *interval);
/* Of two that lack the same half, whether the first is the harder to excuse. */
bool gaps_is_graver(const RuleState *state, const Record *interval, const Record *other);

/* Each is for an expression that met a gap in `env`. */
Gap gap_in_condition(const Expr *condition, Env env);
void gaps_check_key(RuleState *state, const Expr *key, Env env);
void gaps_check_aggregate(RuleState *state, size_t slot, Env env);

/* At the end of the input. */
void gaps_settle(RuleState *state);
