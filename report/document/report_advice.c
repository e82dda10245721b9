/* The order of the findings, and the next step that the worst of them calls for. */
#include "analyzer/model/record_text.h"
#include "report/document/cause_parts.h"
#include "report/document/report_parts.h"

/* Every format lists so many findings of a rule, so all of them give the same step. */
enum { FINDINGS_WITH_STEPS = 3 };
enum { FEWEST_SUMMED = 6 };

/* `process` is NULL if it is not known. */
static void advise_a_trace(Buf *out, const char *process) {
    buf_printf(out, "to see whose code it was, reproduce it under `spwatch trace --process %s`",
               process ? process : "APP");
}

static int worst_first(const void *a, const void *b) {
    return row_is_worse(*(Row *const *)a, *(Row *const *)b) ? -1 : 1;
}

RowList rows_worst_first(const RuleResult *result) {
    RowList rows = {0};
    VEC_EACH (Row *const, row, result->rows)
        VEC_PUSH(rows, *row);
    VEC_SORT(rows, worst_first);
    return rows;
}

static int largest_first(const void *left, const void *right) {
    const LikeFindings *a = *(LikeFindings *const *)left, *b = *(LikeFindings *const *)right;
    if (a->worst->verdict == b->worst->verdict && a->total_ms != b->total_ms)
        return COMPARE(b->total_ms, a->total_ms);
    return row_is_worse(a->worst, b->worst) ? -1 : 1;
}

FindingSums finding_sums(const RuleResult *result) {
    FindingSums sums = {0};
    size_t kinds = result->like_findings.entries.n;
    uint64_t count = result->counts[VERDICT_FAIL] + result->counts[VERDICT_WARN];
    if (count < FEWEST_SUMMED || kinds < 2 || kinds == count)
        return sums;
    VEC_EACH (MapEntry *const, entry, result->like_findings.entries)
        VEC_PUSH(sums, (*entry)->value);
    VEC_SORT(sums, largest_first);
    return sums;
}

RowList findings_worst_first(const RuleResult *result) {
    RowList rows = {0};
    Map summed = {0};
    FindingSums sums = finding_sums(result);
    VEC_EACH (const LikeFindings *const, like, sums) {
        VEC_PUSH(rows, (*like)->worst);
        map_put(&summed, KEY_OF((*like)->worst->serial));
    }
    RowList all = rows_worst_first(result);
    VEC_EACH (const Row *const, row, all)
        if (row_is_finding(*row) && !map_find(&summed, KEY_OF((*row)->serial)))
            VEC_PUSH(rows, *row);
    free(all.at);
    free(sums.at);
    map_free(&summed, NULL);
    return rows;
}

RulePlaces rules_with_findings(const Results *results) {
    RulePlaces places = {0};
    for (Verdict verdict = VERDICT_FAIL; verdict_is_finding(verdict); verdict++)
        for (size_t i = 0; i < results->by_rule.n; i++)
            if (results->by_rule.at[i]->verdict == verdict)
                VEC_PUSH(places, i);
    return places;
}

/* The rule's worst finding of that name that has a cause, or NULL. */
static const Row *worst_explained(const Report *report, const RuleResult *result,
                                  const Topic *topic) {
    const Row *worst = NULL;
    VEC_EACH (Row *const, row, result->rows)
        if (row_is_finding(*row) && report_cause_of(report, *row) && (*row)->topic == topic &&
            (!worst || row_is_worse(*row, worst)))
            worst = *row;
    return worst;
}

static void advise_on_finding(Buf *out, const Report *report, const RuleResult *result,
                              const Row *row) {
    const Cause *cause = report_cause_of(report, row);
    const Row *explained = cause ? NULL : worst_explained(report, result, row->topic);
    if (cause) {
        cause_write_advice(out, report->results->causes.classifier.guide.knowledge, cause,
                           row->topic->name);
    } else if (explained) {
        buf_adds(out, "the worst has no known cause; for the one at ");
        stamp_write_clock(out, explained->stamp);
        buf_adds(out, ", ");
        cause_write_advice(out, report->results->causes.classifier.guide.knowledge,
                           report_cause_of(report, explained), explained->topic->name);
    } else if (row->has_length && !report->results->evidence.profiles.sets.n) {
        advise_a_trace(out, row->process);
    } else if (row->file && !row->rule->context_ns) {
        buf_adds(out, "read the log at ");
        row_write_source(out, row);
        buf_adds(out, ", or give the rule `context: 2s`");
    }
}

const Row *rule_write_next_step(Buf *out, const Report *report, const RuleResult *result) {
    RowList rows = findings_worst_first(result);
    const Row *advised = NULL;
    size_t start = out->n;
    for (size_t i = 0; !advised && i < MIN_OF(rows.n, (size_t)FINDINGS_WITH_STEPS); i++) {
        advise_on_finding(out, report, result, rows.at[i]);
        advised = out->n > start ? rows.at[i] : NULL;
    }
    free(rows.at);
    return advised;
}

/* With no rule to judge by, the largest stall is what to look at. */
static Str advise_on_stall(Buf *out, const Report *report) {
    const Results *results = report->results;
    if (results->rules->rules.n)
        return (Str){0};
    VEC_EACH (const CauseGroup, group, report->causes) {
        bool is_hang = str_is(group->worst.name, HANG) || group->worst.is_report;
        if (!is_hang || !cause_group_is_stall(group))
            continue;
        cause_write_advice(out, results->causes.classifier.guide.knowledge, &group->cause,
                           group->worst.name);
        return group->worst.name;
    }
    if (!tables_count_hangs(&results->tables) || results->evidence.profiles.sets.n)
        return (Str){0};
    const Record *hang = results->tables.longest_hang;
    char *process = hang ? record_process_word(hang) : NULL;
    advise_a_trace(out, process);
    free(process);
    return STR(HANG);
}

Str report_write_next_step(Buf *out, const Report *report) {
    RulePlaces places = rules_with_findings(report->results);
    const Row *advised = NULL;
    for (size_t i = 0; !advised && i < places.n; i++)
        advised = rule_write_next_step(out, report, report->results->by_rule.at[places.at[i]]);
    free(places.at);
    if (!advised)
        return advise_on_stall(out, report);
    return advised->topic && advised->topic->name.n ? advised->topic->name : STR("");
}
