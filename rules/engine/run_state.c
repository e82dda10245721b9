#include "rules/engine/run_state.h"

bool run_has_ground(const RuleRun *run) {
    return run->occurs ||
           (run->rule->absent_passes && run->shared->files_heard >> run->rule->file & 1);
}

void run_note(RuleRun *run, ProblemKind kind, const char *detail) {
    problems_note(&run->shared->evidence->problems, kind, (ProblemPlace){.rule = run->rule->id},
                  str_of(detail));
}

void run_reach_limit(RuleRun *run, ProblemKind limit) {
    run->limit = limit;
    run_note(run, limit, NULL);
}

void run_count_capped(RuleRun *run, ProblemKind limit) {
    RuleResult *result = &run->result;
    result->counts[VERDICT_UNKNOWN]++;
    run_reach_limit(run, limit);
    if (result->why_unknown)
        return;
    Buf why = {0};
    problem_write(&why, &(Problem){.kind = limit}, false);
    result->why_unknown = buf_take(&why);
}

void run_wake(RuleRun *run) {
    RuleRuns *awake = &run->shared->awake;
    if (run->is_awake)
        return;
    run->is_awake = true;
    VEC_PUSH(*awake, run);
    size_t place = awake->n - 1;
    for (; place && awake->at[place - 1]->order > run->order; place--)
        awake->at[place] = awake->at[place - 1];
    awake->at[place] = run;
}
