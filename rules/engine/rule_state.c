#include "rules/engine/rule_state.h"

bool state_has_ground(const RuleState *state) {
    return state->occurs ||
           (state->rule->absent_passes && state->shared->files_heard >> state->rule->file & 1);
}

void state_note(RuleState *state, ProblemKind kind, const char *detail) {
    problems_note(&state->shared->evidence->problems, kind, (ProblemPlace){.rule = state->rule->id},
                  str_of(detail));
}

void state_reach_limit(RuleState *state, ProblemKind limit) {
    state->limit = limit;
    state_note(state, limit, NULL);
}

void state_count_capped(RuleState *state, ProblemKind limit) {
    RuleResult *result = &state->result;
    result->counts[VERDICT_UNKNOWN]++;
    state_reach_limit(state, limit);
    if (result->why_unknown)
        return;
    Buf why = {0};
    problem_write(&why, &(Problem){.kind = limit});
    result->why_unknown = buf_take(&why);
}

void state_wake(RuleState *state) {
    RuleStates *awake = &state->shared->awake;
    if (state->is_awake)
        return;
    state->is_awake = true;
    VEC_PUSH(*awake, state);
    size_t place = awake->n - 1;
    for (; place && awake->at[place - 1]->order > state->order; place--)
        awake->at[place] = awake->at[place - 1];
    awake->at[place] = state;
}
