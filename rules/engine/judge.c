#include "rules/engine/judge.h"

#include "rules/engine/alert_sink.h"
#include "rules/engine/gaps.h"
#include "rules/engine/offenders.h"
#include "rules/engine/report_sink.h"

enum { FEW_LABELS = 16 };

typedef struct {
    Verdict verdict;
    const Condition *decider; /* the one that decided, if any did */
    bool might_fail;          /* it warns, and `fail` is unknown */
} Ruling;

static Ruling rule_on_conditions(const Rule *rule, Env *env) {
    Verdict fine = rule_judges(rule) ? VERDICT_PASS : VERDICT_INFO;
    if (rule->need.expr && condition_test(&rule->need, env) != TRUTH_TRUE)
        return (Ruling){.verdict = VERDICT_UNKNOWN, .decider = &rule->need};
    Truth fail = condition_test(&rule->fail, env);
    if (fail == TRUTH_TRUE)
        return (Ruling){.verdict = VERDICT_FAIL, .decider = &rule->fail};
    Truth warn = condition_test(&rule->warn, env);
    if (warn == TRUTH_TRUE)
        return (Ruling){
            .verdict = VERDICT_WARN, .decider = &rule->warn, .might_fail = fail == TRUTH_UNKNOWN};
    if (fail == TRUTH_UNKNOWN || warn == TRUTH_UNKNOWN)
        return (Ruling){.verdict = VERDICT_UNKNOWN,
                        .decider = fail == TRUTH_UNKNOWN ? &rule->fail : &rule->warn};
    return (Ruling){.verdict = fine};
}

static bool is_unfinished(const Subject *subject) {
    const Record *record = subject->anchor;
    return record && (record->pairing == PAIRING_OPEN || record->pairing == PAIRING_RESTARTED);
}

static Ruling rule_on(const Rule *rule, Subject *subject) {
    Ruling fine = {.verdict = rule_judges(rule) ? VERDICT_PASS : VERDICT_INFO};
    Ruling ruling = {.verdict = VERDICT_UNKNOWN};
    if (subject->doubt || subject->kind == CASE_CAPPED)
        return ruling;
    if (subject->kind == CASE_IN_TIME)
        return fine;
    if (subject->kind == CASE_JUDGE)
        ruling = rule_on_conditions(rule, &subject->env);
    bool is_cut_short = subject->kind != CASE_JUDGE ||
                        (ruling.verdict == VERDICT_UNKNOWN && !rule->grouped && !rule->at_begin);
    return rule->unfinished_passes && is_cut_short && is_unfinished(subject) ? fine : ruling;
}

/* The worst row is the one furthest past a bound, or else the longest interval. */
static double weight_of(Subject *subject, Ruling ruling) {
    const Expr *decider =
        verdict_is_finding(ruling.verdict) && ruling.decider ? ruling.decider->expr : NULL;
    if (!decider || !op_is_ordering(decider->op))
        return subject->anchor ? record_duration_ms(subject->anchor) : 0;
    double measured = value_least_number(expr_eval(decider->args[0], &subject->env));
    return decider->op == OP_GREATER || decider->op == OP_AT_LEAST ? measured : -measured;
}

/* The ruling of a second pass, in which whatever a gap could have changed is unknown. */
static Ruling rule_distrusting_gaps(const Rule *rule, Subject subject, Gap *gap) {
    Value *labels = mem_zeroed(rule->show.n, sizeof *labels);
    subject.env = env_distrusting_gaps(subject.env);
    subject.env.labels = labels;
    for (size_t i = 0; i < rule->show.n; i++)
        labels[i] = expr_eval(rule->show.at[i].expr, &subject.env);
    /* A gap that the conditions meet themselves explains more than one that is only shown. */
    Gap of_labels = subject.env.gap;
    subject.env.gap = (Gap){0};
    Ruling ruling = rule_on(rule, &subject);
    *gap = subject.env.gap.kind ? subject.env.gap : of_labels;
    free(labels);
    return ruling;
}

bool judge_surely_passes(const Rule *rule, const Subject *subject) {
    Gap gap;
    return rule_distrusting_gaps(rule, *subject, &gap).verdict == VERDICT_PASS &&
           !rule->incomplete.expr;
}

/* The gap that the row's verdict rests on, if there is one. */
static Gap deciding_gap(const Rule *rule, const Subject *subject, Ruling ruling) {
    Gap gap;
    bool is_undecided = ruling.verdict == VERDICT_UNKNOWN || ruling.might_fail;
    if (subject->kind == CASE_PENDING && is_undecided)
        return (Gap){.kind = GAP_UNPAIRED, .record = subject->anchor};
    if (subject->unended && is_undecided && ruling.decider && ruling.decider != &rule->need)
        return (Gap){.kind = GAP_UNPAIRED, .record = subject->unended};
    if (!subject->env.gap.kind || subject->kind != CASE_JUDGE || ruling.verdict == VERDICT_FAIL)
        return (Gap){0};
    Ruling distrusting = rule_distrusting_gaps(rule, *subject, &gap);
    bool is_excused = distrusting.decider == &rule->need && gap.kind == GAP_UNPAIRED;
    return (distrusting.verdict == VERDICT_UNKNOWN || distrusting.might_fail) && !is_excused
               ? gap
               : (Gap){0};
}

void judge_row(RuleState *state, Subject *subject) {
    const Rule *rule = state->rule;
    Value few[FEW_LABELS];
    Value *labels = rule->show.n > FEW_LABELS ? mem_zeroed(rule->show.n, sizeof *labels) : few;
    bool has_values = !subject->doubt && (subject->env.record || subject->env.group);
    subject->env.labels = labels;
    for (size_t i = 0; i < rule->show.n; i++) {
        labels[i] = has_values ? expr_eval(rule->show.at[i].expr, &subject->env) : value_unknown();
        double number = value_as_number(labels[i]);
        state->result.smallest[i] = fmin(state->result.smallest[i], number);
        state->result.largest[i] = fmax(state->result.largest[i], number);
    }
    Ruling ruling = rule_on(rule, subject);
    Gap gap = deciding_gap(rule, subject, ruling);
    if (ruling.verdict == VERDICT_PASS && gap.kind == GAP_UNSAMPLED && gap.field)
        ruling = (Ruling){.verdict = VERDICT_UNKNOWN,
                          .decider = rule->fail.expr ? &rule->fail : &rule->warn};
    if (subject->kind == CASE_PENDING && gap.kind && !gaps_excuse(state, subject->anchor))
        ruling.verdict = VERDICT_WARN;
    if (state->leanings && verdict_is_finding(ruling.verdict) && ruling.decider)
        offenders_find(state, subject, ruling.decider->expr);
    double weight = weight_of(subject, ruling);
    Judgement judgement = {.subject = subject,
                           .decider = ruling.decider,
                           .might_fail = ruling.might_fail,
                           .gap = gap,
                           .row = {.rule = rule,
                                   .verdict = ruling.verdict,
                                   .start_ns = subject->start_ns,
                                   .end_ns = subject->end_ns,
                                   .weight = weight,
                                   .serial = state->serial++,
                                   .refs = 1}};
    if (state->shared->is_alerting)
        alert_sink_take(state, &judgement);
    else
        report_sink_take(state, &judgement);
    subject->env.labels = NULL;
    if (labels != few)
        free(labels);
}
