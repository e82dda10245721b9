#include "rules/engine/result.h"

#include "analyzer/model/cause_json.h"

void row_unref(Row *row) {
    if (--row->refs)
        return;
    for (size_t i = 0; i < row->rule->by.n; i++)
        value_free(&row->keys[i]);
    for (size_t i = 0; i < row->rule->show.n; i++)
        value_free(&row->values[i]);
    text_list_free(&row->context);
    free(row->keys);
    free(row->values);
    free(row->message);
    free(row->process);
    free(row->compared_values);
    free(row->cause);
    free(row->offenders.at);
    free(row);
}

void row_write_source(Buf *out, const Row *row) {
    if (row->file)
        write_input_line(out, row->file, row->line);
}

static void write_values(JsonOut *json, const char *key, NamedList names, const Value *values,
                         bool as_keys) {
    json_open(json, key, '{');
    for (size_t i = 0; i < names.n; i++) {
        json_key(json, names.at[i].name);
        value_write_json(json, values[i], as_keys);
    }
    json_close(json, '}');
}

static void write_offenders(JsonOut *json, Offenders offenders) {
    json_open(json, "records", '[');
    for (size_t i = 0; i < MIN_OF(offenders.n, (size_t)MOST_NAMED_OFFENDERS); i++) {
        const Offender *offender = &offenders.at[i];
        Buf source = {0};
        if (offender->file)
            write_input_line(&source, offender->file, offender->line);
        json_open(json, NULL, '{');
        json_text(json, "name", offender->topic->name);
        json_stamp(json, "time", offender->stamp);
        json_string(json, "source", offender->file ? buf_cstr(&source) : NULL);
        json_close(json, '}');
        buf_free(&source);
    }
    json_close(json, ']');
}

void row_write_json(JsonOut *json, const Row *row, const Cause *cause) {
    Buf source = {0};
    row_write_source(&source, row);
    json_string(json, "verdict", verdict_names[row->verdict]);
    write_values(json, "by", row->rule->by, row->keys, true);
    write_values(json, "values", row->rule->show, row->values, false);
    json_string(json, "message", row->message);
    json_stamp(json, "time", row->stamp);
    json_string(json, "source", row->file ? buf_cstr(&source) : NULL);
    bool names_offenders = row->offenders.n && !rule_has_per(row->rule);
    if (names_offenders)
        write_offenders(json, row->offenders);
    if (!row->rule->grouped || names_offenders)
        cause_write_member(json, cause);
    if (row->rule->context_ns)
        json_strings(json, "context", &row->context);
    buf_free(&source);
}

int verdict_severity(Verdict verdict) {
    switch (verdict) {
    case VERDICT_FAIL: return 3;
    case VERDICT_WARN: return 2;
    case VERDICT_UNKNOWN: return 1;
    default: return 0;
    }
}

bool row_is_worse(const Row *a, const Row *b) {
    if (a->verdict != b->verdict)
        return verdict_severity(a->verdict) > verdict_severity(b->verdict);
    return a->weight != b->weight ? a->weight > b->weight : a->serial < b->serial;
}

static bool milder_first(const void *a, const void *b) {
    return row_is_worse(*(Row *const *)b, *(Row *const *)a);
}

void result_forget_extremes(RuleResult *result) {
    for (size_t i = 0; i < result->rule->show.n; i++) {
        result->smallest[i] = NAN;
        result->largest[i] = NAN;
    }
}

RuleResult result_new(const Rule *rule, const Problems *problems) {
    RuleResult result = {.rule = rule,
                         .problems = problems,
                         .kept = {.size = sizeof(Row *), .before = milder_first}};
    result.largest = mem_zeroed(rule->show.n, sizeof(double));
    result.smallest = mem_zeroed(rule->show.n, sizeof(double));
    result_forget_extremes(&result);
    return result;
}

static void like_findings_free(void *value) {
    LikeFindings *like = value;
    row_unref(like->worst);
    free(like);
}

void result_free(RuleResult *result) {
    map_free(&result->like_findings, like_findings_free);
    result_sort(result);
    VEC_EACH (Row *, row, result->rows)
        row_unref(*row);
    text_list_free(&result->hints);
    free(result->rows.at);
    free(result->marks.at);
    free(result->lacks_marks.at);
    free(result->why_unknown);

    free(result->smallest);
    free(result->largest);
}

bool result_wants(const RuleResult *result, const Row *row) {
    return result->kept.n < MOST_ROWS || row_is_worse(row, HEAP_AT(Row *, &result->kept, 0));
}

void result_keep(RuleResult *result, Row *row) {
    if (result->kept.n == MOST_ROWS) {
        Row *mildest = HEAP_AT(Row *, &result->kept, 0);
        heap_pop(&result->kept);
        row_unref(mildest);
    }
    heap_push(&result->kept, &row);
}

/* A group with no interval of its own has no place in time, and keeps the order it appeared in. */
int rows_in_order(const void *left, const void *right) {
    const Row *a = *(Row *const *)left, *b = *(Row *const *)right;
    bool is_timed = !a->rule->grouped || rule_has_per(a->rule);
    return is_timed && a->start_ns != b->start_ns ? COMPARE(a->start_ns, b->start_ns)
                                                  : COMPARE(a->serial, b->serial);
}

void result_sort(RuleResult *result) {
    for (size_t i = 0; i < result->kept.n; i++)
        VEC_PUSH(result->rows, HEAP_AT(Row *, &result->kept, i));
    heap_free(&result->kept);
    VEC_SORT(result->rows, rows_in_order);
}

uint64_t result_row_count(const RuleResult *result) {
    uint64_t total = 0;
    for (size_t i = 0; i < COUNT_OF(result->counts); i++)
        total += result->counts[i];
    return total;
}

const Problem *result_refusal(const RuleResult *result) {
    ProblemList problems = result_problems(result);
    VEC_EACH (Problem *const, problem, problems)
        if ((*problem)->is_refusal)
            return *problem;
    return NULL;
}

void result_write_unknown_rows(Buf *out, const RuleResult *result) {
    write_count(out, result->counts[VERDICT_UNKNOWN]);
    buf_adds(out, " of ");
    write_counted(out, result_row_count(result), "row");
    buf_adds(out, result->counts[VERDICT_UNKNOWN] == 1 ? " is unknown" : " are unknown");
}

void result_write_unjudged(Buf *out, const RuleResult *result) {
    const Problem *doubt = result_unjudged(result);
    uint64_t unknown = result->counts[VERDICT_UNKNOWN];
    if (result->verdict == VERDICT_UNKNOWN || !rule_judges(result->rule) || !(doubt || unknown))
        return;
    if (unknown) {
        result_write_unknown_rows(out, result);
        buf_adds(out, ": ");
    } else {
        buf_adds(out, "it could not judge everything: ");
    }
    bool is_excused = !result_problems(result).n;
    if (doubt)
        problem_write(out, doubt);
    else if (is_excused && !result->rule->need.expr)
        buf_adds(out, "cut by the capture's edge, which is excused");
    else
        buf_printf(out, "%s%s", result->why_unknown, is_excused ? " (excused)" : "");
}

const char *result_reason(const RuleResult *result) {
    if (result->verdict == VERDICT_UNKNOWN)
        return result->why_unknown;
    const Row *worst = NULL;
    VEC_EACH (Row *const, row, result->rows)
        if (!worst || row_is_worse(*row, worst))
            worst = *row;
    return worst && row_is_finding(worst) ? worst->message : "";
}
