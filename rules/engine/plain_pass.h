/* Most rules judge each record by itself, and most records pass. Such a pass leaves no trace but
 * its count, so it is counted here, at a fraction of the cost of making a row. */
#pragma once

#include "rules/engine/rule_state.h"

/* After a record has gone the general way: lets the next ones of its input take this one. */
void plain_pass_allow(RuleState *state, const Record *record);

bool plain_pass_evaluate(RuleState *state, Env *env);

/* Counts a record that is no edge and lacks no half. If it gives false, the record must go the
 * general way. All rules of one record share `env`, and its `duration_ms`, which may be NAN. */
static inline bool plain_pass_take(RuleState *state, Env *env, double duration_ms) {
    if (!state->plain.is_allowed || state->plain.input != env->record->input)
        return false;
    if (!(duration_ms < state->plain.passes_below_ms))
        return plain_pass_evaluate(state, env);
    state->offered++;
    state->result.counts[VERDICT_PASS]++;
    return true;
}
