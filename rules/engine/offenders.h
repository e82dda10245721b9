/* Finds the records that made a group warn or fail: those counted, or those at and past the
 * percentile. A rule's conditions say which way each aggregate is bad, so a group keeps only the
 * records that stand out that way. */
#pragma once

#include "rules/engine/judgement.h"
#include "rules/engine/period.h"

void offenders_start(RuleState *state);
void offenders_free(RuleState *state);

/* `slot` is an aggregate's, or the one after the last, which stands for the whole group. `number`
 * is what the aggregate took from the record, or NAN if it left the record out. */
void offenders_consider(RuleState *state, Group *group, size_t slot, Record *record, double number);
void offenders_free_group(RuleState *state, Group *group);

/* For a group's finding: sets the subject's offenders, which the caller frees. Unless the row is
 * about a `per` interval or window, the worst of them becomes its anchor. */
void offenders_find(const RuleState *state, Subject *subject, const Expr *condition);
