#include "rules/engine/judgement.h"

#include "analyzer/model/occurrence.h"
#include "analyzer/model/record_text.h"
#include "rules/engine/compared_values.h"

/* The first field of the condition that the record lacks; or NULL. */
static const Expr *find_absent_field(const Expr *expr, Env *env) {
    if (expr->op == OP_FIELD)
        return expr_eval(expr, env).kind == VALUE_ABSENT ? expr : NULL;
    const Expr *found = NULL;
    for (size_t i = 0; i < expr->count && !found && expr->op != OP_PREV && expr->op != OP_COALESCE;
         i++)
        found = find_absent_field(expr->args[i], env);
    return found;
}

static void write_absent_field(Buf *out, const RuleState *state, Subject *subject,
                               const Condition *decider) {
    const Expr *field = find_absent_field(decider->expr, &subject->env);
    if (!field || !subject->anchor->line)
        return;
    buf_adds(out, ": ");
    evidence_write_source(out, state->shared->evidence, subject->anchor);
    buf_printf(out, " has no \"%.*s\"", STR_ARG(field->name));
}

static void write_doubt(Buf *out, const RuleState *state, const Judgement *judgement) {
    Subject *subject = judgement->subject;
    const Condition *decider = judgement->decider;
    const Rule *rule = state->rule;

    if (subject->doubt)
        buf_adds(out, subject->doubt);
    else if (subject->kind == CASE_RESTARTED)
        buf_adds(out, "it was begun again before its timer ran out");
    else if (!decider)
        problem_write(out, &(Problem){.kind = state->limit});
    else
        buf_printf(out, "%s %.*s", decider == &rule->need ? "needs" : "cannot tell whether",
                   STR_ARG(decider->text));
    if (!decider)
        return;
    if (judgement->gap.kind) {
        Problem problem = gap_problem(&judgement->gap, subject->env.inputs);
        buf_adds(out, ": ");
        problem_write(out, &problem);
        free(problem.detail);
    } else if (needs_samples(&rule->needs) && !state->shared->evidence->profiles.timed_count &&
               !(subject->anchor && subject->anchor->samples)) {
        buf_adds(out, ": " NO_TIMED_SAMPLES);
    } else if (!rule->grouped) {
        write_absent_field(out, state, subject, decider);
    } else if (subject->saw_hidden) {
        buf_adds(out, ": a value is " PRIVATE_TEXT);
    } else if (rule->needs.span && state->whole &&
               !value_is_known(subject->env.of_group(subject->env.group, &(Expr){.op = OP_SPAN}))) {
        buf_adds(
            out,
            ": the input's length is unknown; add the trace's table of contents, or give --span");
    }
}

static void write_values(Buf *out, NamedList names, const Value *values) {
    for (size_t i = 0; i < names.n; i++) {
        buf_printf(out, ", %.*s ", STR_ARG(names.at[i].name));
        value_write_readable(out, values[i], names.at[i].expr->time_power == 1);
    }
}

/* For a rule with no `say`. */
static void write_default(Buf *out, const Rule *rule, const Subject *subject,
                          const Condition *decider) {
    if (rule->has_timer && !rule->grouped && record_is_unended(subject->anchor) &&
        subject->anchor->time_ns >= subject->end_ns) {
        record_describe_unended(out, subject->anchor);
    } else if (rule->has_timer && rule->unfinished_passes && !rule->grouped &&
               record_has_duration(subject->anchor)) {
        buf_printf(out, "%.*s took ", STR_ARG(subject->anchor->topic->name));
        write_duration(out, record_duration_ms(subject->anchor));
    } else if (rule->has_timer && !rule->grouped) {
        buf_printf(out, "%.*s still open after ", STR_ARG(subject->anchor->topic->name));
        write_duration(out, ns_to_ms(rule->delay_ns));
    } else if (!rule->grouped) {
        record_describe(out, subject->anchor);
        if (subject->anchor->pairing != PAIRING_PAIRED && !rule->at_begin &&
            !record_is_unended(subject->anchor))
            buf_printf(out, " (%s)", pairing_names[subject->anchor->pairing]);
    }
    if (decider && (rule->grouped || decider->expr->op != OP_CONSTANT)) {
        buf_separate(out, "; ");
        buf_add(out, decider->text);
    }
    if (!decider)
        return;
    write_values(out, rule->by, subject->env.keys);
    write_values(out, rule->show, subject->env.labels);
}

static void write_hung_process(Buf *out, const Record *record) {
    if (!record || !record->is_hang || !record->process_path.n)
        return;
    buf_adds(out, " (in ");
    record_write_process(out, record);
    buf_addc(out, ')');
}

static void write_caveats(Buf *out, const RuleState *state, const Record *interval) {
    if (!interval || interval->kind != RECORD_INTERVAL)
        return;
    if (interval->spans_loss)
        buf_adds(out, " (messages were lost while it was open)");
    bool never_ended =
        record_is_unended(interval) && (!state->rule->at_begin || state->rule->has_timer);
    if (never_ended && interval->reach == REACH_PROCESS_END)
        buf_adds(out, " (then its process was gone)");
    else if (never_ended && interval->life &&
             !lives_heard_after(&state->shared->evidence->lives, interval->life,
                                interval->start_ns))
        buf_adds(out, " (its process never logged again)");
}

/* A timer, and the default message of one record, say so themselves. */
static bool leaves_out_unended(const Rule *rule, const Record *anchor) {
    return anchor && record_is_unended(anchor) && (rule->say.n || rule->grouped) && !rule->at_begin;
}

char *judgement_message(const RuleState *state, const Judgement *judgement) {
    const Rule *rule = state->rule;
    Subject *subject = judgement->subject;
    Verdict verdict = judgement->row.verdict;

    Buf out = {0};
    if (subject->kind == CASE_PENDING && verdict != VERDICT_PASS) {
        buf_printf(&out, "%.*s was still open when the input ended, ",
                   STR_ARG(subject->anchor->topic->name));
        write_duration(&out, ns_to_ms(subject->end_ns - subject->start_ns));
        buf_adds(&out, " after it began");
    } else if (verdict == VERDICT_UNKNOWN) {
        write_doubt(&out, state, judgement);
    } else if (verdict != VERDICT_PASS) {
        if (verdict_is_finding(verdict) && leaves_out_unended(rule, subject->anchor)) {
            record_describe_unended(&out, subject->anchor);
            buf_adds(&out, rule->say.n ? "; " : "");
        }
        if (rule->say.n)
            template_write_message(&out, &rule->say, &subject->env);
        else
            write_default(&out, rule, subject, judgement->decider);
    }
    if (verdict_is_finding(verdict))
        write_hung_process(&out, subject->anchor);
    if (verdict_is_finding(verdict) && !state->whole)
        write_caveats(&out, state, subject->anchor);
    return buf_take(&out);
}

static Value *keep_values(const Value *values, size_t count) {
    if (!count)
        return NULL;
    Value *kept = mem_zeroed(count, sizeof *kept);
    for (size_t i = 0; values && i < count; i++)
        kept[i] = value_keep(values[i]); /* NOLINT: judge_row set them all */
    return kept;
}

Row *judgement_to_row(const RuleState *state, const Judgement *judgement) {
    const Subject *subject = judgement->subject;
    const Record *anchor = subject->anchor;

    Row *row = mem_alloc(sizeof *row);
    *row = judgement->row;
    row->keys = keep_values(subject->env.keys, state->rule->by.n);
    row->values = keep_values(subject->env.labels, state->rule->show.n);
    row->message = judgement_message(state, judgement);
    if (row_is_finding(row) && judgement->decider && judgement->decider->expr->op != OP_CONSTANT) {
        Buf compared_values = {0};
        Env env = subject->env;
        compared_values_write(&compared_values, judgement->decider->expr, &env);
        row->condition = judgement->decider->text;
        row->compared_values = buf_take(&compared_values);
    }
    VEC_EACH (const Offender, offender, subject->offenders)
        VEC_PUSH(row->offenders, *offender);
    if (!anchor)
        return row;
    row->has_length = anchor->kind == RECORD_INTERVAL;
    row->stamp = anchor->stamp;
    row->line = anchor->line;
    row->topic = anchor->topic;
    row->process = record_process_word(anchor);
    Occurrence occurrence = occurrence_of(anchor);
    row->interval_id = occurrence_id(&occurrence);
    if (state->whole && row_is_finding(row) && !row->offenders.n) {
        row->interval_id = 0; /* the anchor only gives it a place, and is not to blame */
        row->has_length = false;
    } else if (explanation_cause(anchor->explanation)) {
        row->cause = NEW(Cause);
        *row->cause = anchor->explanation->cause;
    }
    if (anchor->line)
        row->file = state->shared->evidence->inputs.at[anchor->input]->name;
    return row;
}
