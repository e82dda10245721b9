/* Which records are a rule's: where, during and outside.
 *
 * A rule that joins records with intervals holds each record until no interval that could claim it
 * is still to come, and keeps each interval for the horizon. Rules that wait equally long hold a
 * record once, in a join that they share. */
#pragma once

#include "rules/engine/rule_state.h"

/* Gives a rule that needs one its join, which is new or one of `joins`. */
void select_start(RuleState *state, Joins *joins);
void select_free(RuleState *state);
/* Before the rules and plans whose records it holds. */
void join_free(Join *join);

/* The record's row reaches from its start to `end_ns`. `previous` has DEEPEST_PREV entries. */
void select_offer(RuleState *state, Record *record, Record *const *previous, int64_t end_ns,
                  Case kind);
/* The same for a candidate that has a plan's answers: for a rule with no join, and for all those of
 * one join. `prev_depth` is how many of its previous records they may read. */
void select_accept_answered(Part *part, Candidate *candidate);
void select_hold_answered(const PartsOfJoin *joined, const Candidate *candidate, size_t prev_depth);

/* Passes on the held records that `now_ns` allows; gives when the next is due, or INT64_MAX. */
int64_t join_release(Join *join, int64_t now_ns);
