/* Which records are a rule's: where, during and outside.
 *
 * A rule that joins records with intervals holds each record until no interval that could claim it
 * is still to come, and keeps each interval for the horizon. */
#pragma once

#include "rules/engine/rule_state.h"

/* The record's row reaches from its start to `end_ns`. `previous` has DEEPEST_PREV entries. */
void select_offer(RuleState *state, Record *record, Record *const *previous, int64_t end_ns,
                  Case kind);
/* Passes on the held records that `now_ns` allows; gives when the next is due, or INT64_MAX. */
int64_t select_release(RuleState *state, int64_t now_ns);
void select_free(RuleState *state);
