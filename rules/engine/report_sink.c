#include "rules/engine/report_sink.h"

#include "rules/engine/gaps.h"
#include "rules/engine/judgement.h"

enum { MOST_MARKS = 250000 };

static bool wants_every_rule(const Rule *rule) {
    (void)rule;
    return true;
}

static void check_incomplete(RuleRun *run, Subject *subject) {
    const Rule *rule = run->rule;
    if (subject->kind != CASE_JUDGE || subject->doubt ||
        problem_list_count(result_problems(&run->result), PROBLEM_APP_LOST_DATA) ||
        condition_test(&rule->incomplete, &subject->env) != TRUTH_TRUE)
        return;
    Buf text = {0};
    if (rule->say.n)
        template_write_message(&text, &rule->say, &subject->env, run->shared->evidence->redactor);
    else
        buf_add(&text, rule->incomplete.text);
    run_note(run, PROBLEM_APP_LOST_DATA, buf_cstr(&text));
    buf_free(&text);
}

/* For a row that is unknown, or that warns and might have failed. */
static void note_unjudged(RuleRun *run, const Judgement *judgement) {
    const Rule *rule = run->rule;
    Record *anchor = judgement->subject->anchor;
    if (judgement->cause == &rule->need || !rule_judges(rule))
        return;
    if (run->whole && !anchor && !run->table_declared) {
        run->judged_empty_group = true;
    } else if (anchor && anchor->pairing != PAIRING_PAIRED && !run->whole) {
        gaps_note_unpaired(run, anchor);
    } else if (!problem_list_find(result_problems(&run->result), SEVERITY_NOT_GIVEN,
                                  SEVERITY_UNJUDGED)) {
        Judgement unknown = *judgement;
        unknown.row.verdict = VERDICT_UNKNOWN;
        if (judgement->might_fail)
            unknown.cause = &rule->fail;
        char *message = judgement_message(run, &unknown);
        bool lacks_export =
            needs_samples(&rule->needs) && !evidence_has_export(run->shared->evidence);
        run_note(run, lacks_export ? PROBLEM_NOT_GIVEN : PROBLEM_ROW_UNKNOWN, message);
        free(message);
    }
}

static void note_doubts(RuleRun *run, const Judgement *judgement) {
    if (judgement->subject->kind == CASE_CAPPED)
        run_note(run, run->limit, NULL);
    else if (judgement->gap.kind)
        gaps_note(run, &judgement->gap);
    else if (judgement->row.verdict == VERDICT_UNKNOWN || judgement->might_fail)
        note_unjudged(run, judgement);
    if (run->rule->incomplete.expr)
        check_incomplete(run, judgement->subject);
}

static void keep_row(RuleRun *run, const Judgement *judgement) {
    Row *row = judgement_to_row(run, judgement);
    bool has_context = row_is_finding(row) || row->verdict == VERDICT_INFO;
    if (run->rule->context_ns && has_context && judgement->subject->anchor)
        context_await(&run->shared->context, row);
    result_keep(&run->result, row);
}

/* That a group is unknown says nothing of the one record that stands for it. */
static void mark_row(RuleRun *run, const Judgement *judgement) {
    const Record *anchor = judgement->subject->anchor;
    const Row *row = &judgement->row;
    bool is_about_anchor = !run->rule->grouped || run->rule->per.n;
    bool is_unjudged = row->verdict == VERDICT_UNKNOWN && is_about_anchor && rule_judges(run->rule);
    if (!anchor || !(row_is_finding(row) || is_unjudged))
        return;
    if (run->shared->mark_count == MOST_MARKS) {
        *VEC_SLOT(run->result.lacks_marks, anchor->topic->index) = true;
        return;
    }
    run->shared->mark_count++;
    VEC_PUSH(run->result.marks, (RowMark){.topic = anchor->topic,
                                          .start_ns = anchor->start_ns,
                                          .line = anchor->line,
                                          .verdict = row->verdict});
}

static void count_row(RuleRun *run, Judgement *judgement) {
    RuleResult *result = &run->result;
    const Row *row = &judgement->row;
    result->counts[row->verdict == VERDICT_INFO ? VERDICT_PASS : row->verdict]++;
    note_doubts(run, judgement);
    if (row->verdict == VERDICT_UNKNOWN && !result->why_unknown)
        result->why_unknown = judgement_message(run, judgement);
    if (run->shared->observer.record)
        mark_row(run, judgement);
    bool is_shown = run->rule->grouped || row_is_finding(row) || run->shared->keeps_passing_rows;
    if (is_shown && result_wants(result, row))
        keep_row(run, judgement);
}

const RowSink report_sink = {.wants = wants_every_rule, .take = count_row};
