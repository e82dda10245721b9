#include "rules/engine/report_sink.h"

#include "rules/engine/gaps.h"

enum { MOST_MARKS = 250000 };

static void check_incomplete(RuleState *state, Subject *subject) {
    const Rule *rule = state->rule;
    if (subject->kind != CASE_JUDGE || subject->doubt ||
        problem_list_count(result_problems(&state->result), PROBLEM_APP_LOST_DATA) ||
        condition_test(&rule->incomplete, &subject->env) != TRUTH_TRUE)
        return;
    Buf text = {0};
    if (rule->say.n)
        template_write_message(&text, &rule->say, &subject->env);
    else
        buf_add(&text, rule->incomplete.text);
    state_note(state, PROBLEM_APP_LOST_DATA, buf_cstr(&text));
    buf_free(&text);
}

/* For a row that is unknown, or that warns and might have failed. */
static void note_unjudged(RuleState *state, const Judgement *judgement) {
    const Rule *rule = state->rule;
    Record *anchor = judgement->subject->anchor;
    if (judgement->decider == &rule->need || !rule_judges(rule))
        return;
    if (state->whole && !anchor && !state->table_declared) {
        state->judged_empty_group = true;
    } else if (anchor && anchor->pairing != PAIRING_PAIRED && !state->whole) {
        gaps_note_unpaired(state, anchor);
    } else if (!problem_list_find(result_problems(&state->result), SEVERITY_NOT_GIVEN,
                                  SEVERITY_UNJUDGED)) {
        Judgement unknown = *judgement;
        unknown.row.verdict = VERDICT_UNKNOWN;
        if (judgement->might_fail)
            unknown.decider = &rule->fail;
        char *message = judgement_message(state, &unknown);
        bool lacks_export =
            needs_samples(&rule->needs) && !evidence_has_export(state->shared->evidence);
        state_note(state, lacks_export ? PROBLEM_NOT_GIVEN : PROBLEM_ROW_UNKNOWN, message);
        free(message);
    }
}

static void note_doubts(RuleState *state, const Judgement *judgement) {
    if (judgement->subject->kind == CASE_CAPPED)
        state_note(state, state->limit, NULL);
    else if (judgement->gap.kind)
        gaps_note(state, &judgement->gap);
    else if (judgement->row.verdict == VERDICT_UNKNOWN || judgement->might_fail)
        note_unjudged(state, judgement);
    if (state->rule->incomplete.expr)
        check_incomplete(state, judgement->subject);
}

static Row *row_to_keep(RuleState *state, const Judgement *judgement) {
    Row *row = judgement_to_row(state, judgement);
    bool has_context = row_is_finding(row) || row->verdict == VERDICT_INFO;
    if (state->rule->context_ns && has_context && judgement->subject->anchor)
        context_await(&state->shared->context, row);
    return row;
}

/* NULL past the limit. */
static LikeFindings *count_among_like(RuleResult *result, const Record *record) {
    const Cause *cause = explanation_cause(record->explanation);
    uint64_t key = str_hash(cause ? cause->blame.culprit.function : STR(""), record->topic->index);
    LikeFindings *like = map_get(&result->like_findings, KEY_OF(key));
    if (!like && result->like_findings.entries.n == MOST_ROWS)
        return NULL;
    if (!like)
        like = map_put(&result->like_findings, KEY_OF(key))->value = NEW(LikeFindings);
    like->count++;
    like->total_ms += record_duration_ms(record);
    return like;
}

static void keep_if_wanted(RuleState *state, const Judgement *judgement) {
    RuleResult *result = &state->result;
    const Record *anchor = judgement->subject->anchor;
    bool is_summed = !state->rule->grouped && row_is_finding(&judgement->row);
    LikeFindings *like = is_summed ? count_among_like(result, anchor) : NULL;
    bool is_worst_of_like = like && (!like->worst || row_is_worse(&judgement->row, like->worst));
    bool is_wanted = result_wants(result, &judgement->row);
    if (!is_wanted && !is_worst_of_like)
        return;
    Row *row = row_to_keep(state, judgement);
    if (is_worst_of_like) {
        if (like->worst)
            row_unref(like->worst);
        like->worst = row;
        row->refs++;
    }
    if (is_wanted)
        result_keep(result, row);
    else
        row_unref(row);
}

static void add_mark(RuleState *state, RowMark mark) {
    if (state->shared->mark_count == MOST_MARKS) {
        *VEC_SLOT(state->result.lacks_marks, mark.topic->index) = true;
        return;
    }
    state->shared->mark_count++;
    VEC_PUSH(state->result.marks, mark);
}

/* That a group is unknown says nothing of the one record that stands for it. */
static void mark_row(RuleState *state, const Judgement *judgement) {
    const Record *anchor = judgement->subject->anchor;
    Offenders offenders = judgement->subject->offenders;
    Verdict verdict = judgement->row.verdict;
    bool is_about_anchor = !state->rule->grouped || state->rule->per.n;
    bool is_unjudged = verdict == VERDICT_UNKNOWN && is_about_anchor && rule_judges(state->rule);
    if (!anchor || !(verdict_is_finding(verdict) || is_unjudged))
        return;
    if (!state->rule->grouped || rule_has_per(state->rule))
        add_mark(state, (RowMark){anchor->topic, anchor->start_ns, anchor->line, verdict});
    VEC_EACH (const Offender, offender, offenders)
        add_mark(state, (RowMark){offender->topic, offender->start_ns, offender->line, verdict});
}

void report_sink_take(RuleState *state, const Judgement *judgement) {
    RuleResult *result = &state->result;
    const Row *row = &judgement->row;
    result->counts[row->verdict == VERDICT_INFO ? VERDICT_PASS : row->verdict]++;
    note_doubts(state, judgement);
    if (row->verdict == VERDICT_UNKNOWN && !result->why_unknown)
        result->why_unknown = judgement_message(state, judgement);
    if (state->shared->observer.record)
        mark_row(state, judgement);
    bool is_shown =
        state->rule->grouped || row_is_finding(row) || state->shared->keeps_passing_rows;
    if (is_shown)
        keep_if_wanted(state, judgement);
}
