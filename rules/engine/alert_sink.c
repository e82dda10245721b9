#include "rules/engine/alert_sink.h"

/* A grouped rule with no `per` has its rows only when the input ends, too late for an alert. */
bool alert_sink_wants(const Rule *rule) {
    return (rule_judges(rule) || rule_acts(rule)) && (!rule->grouped || rule_has_per(rule));
}

static bool deserves_alert(const RuleState *state, const Judgement *judgement) {
    Verdict verdict = judgement->row.verdict;
    return judgement->subject->kind == CASE_JUDGE &&
           (verdict_is_finding(verdict) || (verdict == VERDICT_INFO && rule_acts(state->rule))) &&
           state_has_ground(state);
}

static TextList fill_arguments(const Action *action, Env *env) {
    TextList argv = {0};
    VEC_EACH (const Template, template, action->run) {
        Buf argument = {0};
        template_write_argument(&argument, template, env);
        VEC_PUSH(argv, buf_take(&argument));
    }
    return argv;
}

void alert_sink_take(RuleState *state, const Judgement *judgement) {
    if (!deserves_alert(state, judgement))
        return;
    const Rule *rule = state->rule;
    const SharedState *shared = state->shared;
    Row *row = judgement_to_row(state, judgement);
    TextList argv = fill_arguments(&rule->action, &judgement->subject->env);
    if (rule->context_ns)
        context_fill(&shared->context, row);
    Alert alert = {.row = row,
                   .record = judgement->subject->anchor,
                   .due = stamp_plus(row->stamp, row->end_ns - row->start_ns),
                   .acts = rule_acts(rule),
                   .argv = &argv};
    shared->observer.alert(shared->observer.context, &alert);
    text_list_free(&argv);
    row_unref(row);
}
