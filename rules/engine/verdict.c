#include "rules/engine/verdict.h"
#include "analyzer/import/xctrace/tables.h"
#include "rules/engine/gaps.h"
#include "rules/engine/name_glob.h"

/* Why a rule is unknown. Empty if there is no reason. */
typedef struct {
    Buf text;
    bool names_what_is_missing; /* and so needs no hint to explain it */
    bool lacks_records;         /* as opposed to a value */
} Reason;

/* Only `from` takes globs; elsewhere a star is itself. */
static bool is_among(const RuleState *state, const Map *names, Str wanted) {
    if (!is_glob(wanted) || !str_list_has(&state->rule->from, wanted))
        return map_find(names, wanted) != NULL;
    VEC_EACH (MapEntry *const, entry, names->entries)
        if (glob_matches(wanted, (*entry)->key))
            return true;
    return false;
}

static bool name_occurred(const RuleState *state, Str name) {
    return is_among(state, &state->shared->seen.of_records, name);
}

static void write_missing(Buf *out, const RuleState *state, Str name) {
    bool is_derived = ruleset_derived(state->shared->rules, state->rule->file, name) != NULL;
    bool occurred = !is_derived && name_occurred(state, name);
    buf_printf(out, "no \"%.*s\" %s", STR_ARG(name),
               is_derived || occurred ? "intervals" : "records");
    if (is_derived)
        return;
    Str suggestion = occurred ? (Str){0} : seen_names_nearest(&state->shared->seen, name);
    if (occurred)
        buf_adds(out, " in this rule's scope");
    else if (trace_table_is_named(name) && !str_is(name, HANG))
        buf_adds(out, ": add an Instruments export");
    else if (suggestion.n)
        buf_printf(out, "; saw \"%.*s\"", STR_ARG(suggestion));
}

static bool was_declared(const RuleState *state, Str name) {
    return is_among(state, &state->shared->seen.of_tables, name);
}

static bool any_occurred(const RuleState *state, const Track *tracks, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (tracks[i].occurred || was_declared(state, tracks[i].name))
            return true;
    return false;
}

static bool never_answered(const RuleState *state, const SelectionHistory *counts) {
    return counts->tried && !counts->answered &&
           (counts->saw_hidden || !state->rule->absent_passes);
}

/* Where an expression allows for a field's absence, only a near miss shows a typo. */
static bool write_missed_field(Buf *out, const RuleState *state, const FieldUse *use,
                               bool is_silent) {
    bool is_required = (use->is_required || use->is_optional) && !state->rule->absent_passes;
    if (!state->offered || !(is_silent || is_required))
        return false;
    /* Among records of any name, or for optional groups, `where` may just have found none of the
     * kind that has it. */
    bool may_select_none =
        !state->rule->from.n || (state->rule->is_optional && state->rule->grouped);
    if (use->field->detail && !is_silent && may_select_none && !result_row_count(&state->result))
        return false;
    if (use->is_optional && !is_silent && !field_watch_saw_typo(&state->watch, use))
        return false;
    if (!field_watch_describe(out, &state->watch, use) && !use->field->detail && !is_silent)
        buf_adds(out, " (a text needs quotes)");
    return true;
}

/* Writes why a rule that would pass cannot be trusted to. */
static void doubt_selection(RuleState *state, Reason *reason) {
    const Rule *rule = state->rule;
    Buf *out = &reason->text;
    if (state->during.n && !rule->absent_passes &&
        !any_occurred(state, state->during.at, state->during.n)) {
        write_missing(out, state, rule->during.at[0]);
        reason->lacks_records = true;
        reason->names_what_is_missing = true;
        return;
    }
    const SelectionHistory *silent = never_answered(state, &state->where) ? &state->where : NULL;
    for (size_t i = 0; i < rule->needs.aggregates.n && !silent; i++)
        if (never_answered(state, &state->conditions[i]))
            silent = &state->conditions[i];
    if (silent && silent->saw_hidden) {
        buf_adds(out, "a value that it selects by is " PRIVATE_TEXT);
        state_note(state, PROBLEM_VALUE_HIDDEN, "a value that it selects by");
        return;
    }
    VEC_EACH (const FieldUse *, use, state->watch.unseen) {
        if (!write_missed_field(out, state, *use, silent != NULL))
            continue;
        reason->names_what_is_missing = true;
        return;
    }
    if (silent)
        buf_adds(out, "a condition that selects its records was unknown for every one");
}

/* Writes why a rule with no rows is unknown; nothing if it passes. */
static void doubt_emptiness(const RuleState *state, Reason *reason) {
    const Rule *rule = state->rule;
    Buf *out = &reason->text;
    bool lacks_per = rule->per.n && !any_occurred(state, &state->per, 1);
    if (rule->absent_passes || (state->table_declared && !state->offered && !lacks_per) ||
        (!rule->grouped && state->offered))
        return;
    reason->names_what_is_missing = true;
    reason->lacks_records = true;
    if (lacks_per)
        write_missing(out, state, rule->per);
    else if (rule->at_begin && !state->offered)
        buf_adds(out, "no interval began and could be judged");
    else
        buf_adds(out, "no records were selected");
}

static void make_unknown(RuleResult *result, Buf *reason, bool keeps_values) {
    uint64_t rows = result_row_count(result);
    memset(result->counts, 0, sizeof result->counts);
    result->counts[VERDICT_UNKNOWN] = rows;
    result->verdict = VERDICT_UNKNOWN;
    VEC_EACH (Row *, each, result->rows) {
        Row *row = *each;
        row->verdict = VERDICT_UNKNOWN;
        free(row->message);
        row->message = str_dup(buf_str(reason));
        for (size_t i = 0; !keeps_values && i < result->rule->show.n; i++)
            value_free(&row->values[i]);
    }
    result_forget_extremes(result);
    free(result->why_unknown);
    result->why_unknown = buf_take(reason);
}

static bool may_lack_records(const Rule *rule) {
    return rule->absent_passes || rule->is_optional;
}

static void hint_names(RuleState *state, const StrList *names) {
    VEC_EACH (const Str, name, *names) {
        bool is_ours = str_is(*name, SAMPLING) || str_is(*name, MARK) ||
                       ruleset_derived(state->shared->rules, state->rule->file, *name);
        if (is_ours || name_occurred(state, *name) || was_declared(state, *name))
            continue;
        Buf hint = {0};
        if (!may_lack_records(state->rule) || seen_names_nearest(&state->shared->seen, *name).n)
            write_missing(&hint, state, *name);
        if (hint.n)
            VEC_PUSH(state->result.hints, buf_take(&hint));
    }
}

/* Many records lack a built-in. Only a time or an outcome is worth a hint, and only where the rule
 * is unknown. */
static bool is_often_absent(const Expr *field, Verdict verdict) {
    Builtin builtin = (Builtin)field->detail;
    if (builtin == BUILTIN_NONE)
        return false;
    return verdict != VERDICT_UNKNOWN || !(builtin_is_time(builtin) || builtin == BUILTIN_OUTCOME);
}

static void add_hints(RuleState *state) {
    const Rule *rule = state->rule;
    RuleResult *result = &state->result;
    hint_names(state, &rule->from);
    hint_names(state, &rule->during);
    hint_names(state, &rule->outside);
    if (rule->is_optional && !result_row_count(result))
        return;
    VEC_EACH (const FieldUse *, use, state->watch.unseen) {
        Buf hint = {0};
        bool is_near = field_watch_describe(&hint, &state->watch, *use);
        bool is_expected = (*use)->is_optional || rule->absent_passes ||
                           is_often_absent((*use)->field, result->verdict);
        if (state->offered && (!is_expected || (is_near && !(*use)->is_optional)))
            VEC_PUSH(result->hints, str_dup(buf_str(&hint)));
        buf_free(&hint);
    }
}

/* A missing field is the likeliest reason for an unknown value. */
static void explain_doubt_with_hint(RuleResult *result) {
    if (result->verdict != VERDICT_UNKNOWN || !result->hints.n || !result->why_unknown)
        return;
    char *fuller = format_new("%s: %s", result->why_unknown, result->hints.at[result->hints.n - 1]);
    free(result->why_unknown);
    result->why_unknown = fuller;
}

static Verdict verdict_of_rows(const RuleResult *result) {
    if (result->counts[VERDICT_FAIL])
        return VERDICT_FAIL;
    if (result->counts[VERDICT_WARN])
        return VERDICT_WARN;
    return result->counts[VERDICT_PASS] ? VERDICT_PASS : VERDICT_UNKNOWN;
}

static bool is_of_input_not_given(const RuleState *state, Str name) {
    if (name_occurred(state, name) ||
        ruleset_derived(state->shared->rules, state->rule->file, name))
        return false;
    return str_is(name, TEST_METRIC) ||
           (trace_table_is_named(name) && !evidence_has_export(state->shared->evidence));
}

static bool all_are_not_given(const RuleState *state, const StrList *names) {
    VEC_EACH (const Str, name, *names)
        if (!is_of_input_not_given(state, *name))
            return false;
    return names->n > 0;
}

static bool has_respelled_name(const RuleState *state) {
    VEC_EACH (const Str, name, state->rule->from)
        if (!name_occurred(state, *name) && seen_names_respelled(&state->shared->seen, *name).n)
            return true;
    return false;
}

static bool has_near_name(const RuleState *state) {
    VEC_EACH (const Str, name, state->rule->from)
        if (name_occurred(state, *name) || seen_names_nearest(&state->shared->seen, *name).n)
            return true;
    return false;
}

static bool may_have_missed_hang(const RuleState *state) {
    const Evidence *evidence = state->shared->evidence;
    return evidence->hangs_left_out.n && !evidence->has_process_in_scope &&
           str_list_has(&state->rule->from, STR(HANG));
}

/* gaps_settle has then noted all that the capture's edges do not excuse. */
static bool saw_only_halves(const RuleState *state) {
    return state->offered && state->offered == state->offered_unpaired;
}

/* Notes the problem that the rule's being unknown is, if it is one. */
static void note_unknown(RuleState *state, bool lacks_records) {
    const Rule *rule = state->rule;
    RuleResult *result = &state->result;
    bool is_skipped = lacks_records && rule->is_optional && !has_respelled_name(state);
    bool is_not_given = lacks_records && (all_are_not_given(state, &rule->from) ||
                                          all_are_not_given(state, &rule->during) ||
                                          is_of_input_not_given(state, rule->per));
    bool must_answer = rule_judges(rule) || (rule->regress.n && !rule->absent_passes);
    if (must_answer && may_have_missed_hang(state)) {
        state_note(state, PROBLEM_WHOSE_HANG, NULL);
        return;
    }
    result->lacks_records = (is_skipped || is_not_given) && !result_problems(result).n;
    result->lacks_input =
        lacks_records && !rule_judges(rule) && rule->show.n && !has_near_name(state);
    if (is_skipped || !must_answer || saw_only_halves(state) || result_unjudged(result))
        return;
    ProblemKind kind = lacks_records ? PROBLEM_NO_RECORDS : PROBLEM_RULE_UNKNOWN;
    state_note(state, is_not_given ? PROBLEM_NOT_GIVEN : kind, result->why_unknown);
}

static void decide(RuleState *state) {
    const Rule *rule = state->rule;
    RuleResult *result = &state->result;
    Reason reason = {0};
    if (state->refused && !rule->grouped)
        state_count_capped(state, PROBLEM_TOO_MUCH_HELD);
    result_sort(result);
    if (!state_has_ground(state)) {
        if (rule->from.n)
            write_missing(&reason.text, state, rule->from.at[0]);
        else
            buf_adds(&reason.text, "no records");
        make_unknown(result, &reason.text, false);
        if (rule->is_optional)
            hint_names(state, &rule->from);
        note_unknown(state, true);
        return;
    }
    result->verdict = verdict_of_rows(result);
    bool is_empty = !result_row_count(result);
    if (is_empty || result->verdict == VERDICT_PASS) {
        doubt_selection(state, &reason);
        if (is_empty && !reason.text.n)
            doubt_emptiness(state, &reason);
        result->verdict = rule_judges(rule) ? VERDICT_PASS : VERDICT_INFO;
    }
    if (state->judged_empty_group) {
        doubt_selection(state, &reason);
        if (!reason.text.n)
            doubt_emptiness(state, &reason);
    }
    bool has_reason = reason.text.n > 0;
    if (has_reason)
        make_unknown(result, &reason.text, true);
    add_hints(state);
    if (!reason.names_what_is_missing)
        explain_doubt_with_hint(result);
    if (has_reason)
        note_unknown(state, reason.lacks_records);
}

/* A name among several that never came, beside one that is spelled nearly like it. */
static void doubt_renamed(RuleState *state) {
    SeenNames *seen = &state->shared->seen;
    VEC_EACH (const Str, name, state->rule->from) {
        if (ruleset_derived(state->shared->rules, state->rule->file, *name) ||
            name_occurred(state, *name) || was_declared(state, *name))
            continue;
        bool is_suspect = may_lack_records(state->rule) ? seen_names_respelled(seen, *name).n > 0
                                                        : seen_names_may_be_misspelt(seen, *name);
        if (!is_suspect)
            continue;
        Buf text = {0};
        write_missing(&text, state, *name);
        state_note(state, PROBLEM_RULE_UNKNOWN, buf_cstr(&text));
        buf_free(&text);
        return;
    }
}

/* What makes a pass unknown could also have hidden a failure behind a warning, or behind `need`. */
static void doubt_other_verdict(RuleState *state) {
    Reason reason = {0};
    doubt_selection(state, &reason);
    if (reason.text.n)
        state_note(state, PROBLEM_RULE_UNKNOWN, buf_cstr(&reason.text));
    buf_free(&reason.text);
}

/* Whether an optional rule's `need` cannot be met, since no record has a cause. */
static bool lacks_samples(const RuleState *state) {
    if (!state->rule->is_optional || !state->rule->need.expr)
        return false;
    VEC_EACH (const FieldUse *, use, state->watch.unseen)
        if ((*use)->field->detail && str_starts((*use)->field->name, "cause."))
            return true;
    return false;
}

void verdict_settle(RuleState *state) {
    RuleResult *result = &state->result;
    gaps_settle(state);
    decide(state);
    result->saw_only_edges = saw_only_halves(state) && !result_problems(result).n;
    if (result->verdict == VERDICT_UNKNOWN)
        result->lacks_input |= result->saw_only_edges || lacks_samples(state);
    if (!rule_judges(state->rule) || result->lacks_records)
        return;
    bool is_waived =
        result->verdict == VERDICT_UNKNOWN && !result_problems(result).n && !saw_only_halves(state);
    if (is_waived || (result->verdict == VERDICT_WARN && state->rule->fail.expr))
        doubt_other_verdict(state);
    if (!result_unjudged(result))
        doubt_renamed(state);
}
