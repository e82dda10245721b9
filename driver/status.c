#include "driver/status.h"

static bool can_fail(Strictness strictness, const Rule *rule) {
    return rule_gates(rule) || (rule->warn.expr && strictness.fail_on == FAIL_ON_WARN);
}

static bool is_about_all_rules(const Problem *problem) {
    return !problem->place.rule.n || problem->kind == PROBLEM_APP_LOST_DATA;
}

static bool mark_refusals(Strictness strictness, const RuleSet *rules, Problems *problems) {
    bool some_rule_can_fail = false;
    VEC_EACH (Rule *const, rule, rules->rules) {
        if (!can_fail(strictness, *rule))
            continue;
        some_rule_can_fail = true;
        ProblemList own = problems_at(problems, (ProblemPlace){.rule = (*rule)->id});
        VEC_EACH (Problem *const, problem, own)
            (*problem)->is_refusal = problem_severity(*problem) >= SEVERITY_UNJUDGED;
    }
    bool has_refusal = false;
    VEC_EACH (Problem *const, each, problems->all) {
        Problem *problem = *each;
        Severity severity = problem_severity(problem);
        problem->is_refusal |=
            severity == SEVERITY_RULES_UNREAD ||
            (strictness.is_strict && severity > SEVERITY_HINT) ||
            (some_rule_can_fail && is_about_all_rules(problem) && severity >= SEVERITY_UNJUDGED);
        has_refusal |= problem->is_refusal;
    }
    return has_refusal;
}

Status status_decide(Strictness strictness, Verdict verdict, const RuleSet *rules,
                     Problems *problems) {
    if (problems_reach(problems, SEVERITY_ERROR))
        return STATUS_ERROR;
    if (verdict == VERDICT_FAIL || (verdict == VERDICT_WARN && strictness.fail_on == FAIL_ON_WARN))
        return STATUS_FAILED;
    return mark_refusals(strictness, rules, problems) || verdict == VERDICT_UNKNOWN ? STATUS_UNKNOWN
                                                                                    : STATUS_OK;
}
