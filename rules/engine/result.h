/* What a rule found. */
#pragma once

#include "analyzer/base/queue.h"
#include "analyzer/model/cause.h"
#include "analyzer/model/problems.h"
#include "rules/engine/ruleset.h"

enum { MOST_ROWS = 1000, MOST_NAMED_OFFENDERS = 20 };

/* A record that made a group warn or fail. */
typedef struct {
    const Topic *topic;
    Stamp stamp;
    int64_t start_ns, end_ns;
    const char *file; /* as in a Row */
    uint64_t line;
    double weight; /* the heavier is the worse */
} Offender;
typedef VEC(Offender) Offenders;

typedef struct {
    const Rule *rule;
    Verdict verdict;
    Value *keys, *values; /* by the rule's `by` and `show` */
    char *message;
    Str condition;         /* the one that made it a finding; empty if that is always true */
    char *compared_values; /* what that read: "p95 is 300 ms, the limit is 250 ms"; may be NULL */
    TextList context;
    char *process;        /* of its record, as a tagged word of a command; or NULL */
    const Topic *topic;   /* of its record or `per` interval; NULL if it has neither */
    bool has_length;      /* that is an interval */
    uint64_t interval_id; /* of that, as occurrence_id gives it */
    Cause *cause;         /* that the inputs' samples give it; or NULL */

    Stamp stamp;              /* STAMP_NONE where it has no moment */
    int64_t start_ns, end_ns; /* on the merged time line */
    const char *file;         /* the input's name; NULL where it has no line */
    uint64_t line;

    /* Of a group's finding, the worst first; empty if no record is to blame. Without `per`, the
     * row's place and cause are the first one's. */
    Offenders offenders;

    double weight; /* among rows of one verdict, the heavier is the worse */
    uint64_t serial;
    unsigned refs;
} Row;

void row_unref(Row *row);

static inline bool row_is_finding(const Row *row) {
    return verdict_is_finding(row->verdict);
}
/* "file:line", or nothing. */
void row_write_source(Buf *out, const Row *row);
/* Writes the members of its JSON object. `cause` may be NULL. */
void row_write_json(JsonOut *json, const Row *row, const Cause *cause);
/* From 0 for a pass to 3 for a failure. */
int verdict_severity(Verdict verdict);
bool row_is_worse(const Row *a, const Row *b);

/* The findings of a one-record rule that share a name and a culprit. */
typedef struct {
    uint64_t count;
    double total_ms;
    Row *worst;
} LikeFindings;

/* Enough of a row that did not pass to find its record on a timeline. */
typedef struct {
    const Topic *topic;
    int64_t start_ns;
    uint64_t line;
    Verdict verdict;
} RowMark;

typedef struct {
    const Rule *rule;
    Verdict verdict;
    uint64_t counts[VERDICT_COUNT]; /* info rows count as passing */
    VEC(Row *) rows;                /* in time order, after result_sort */
    bool saw_only_edges;      /* the capture's edges cut all of its intervals, and are excused */
    bool lacks_input;         /* it is unknown only for want of what nobody had to give */
    bool lacks_records;       /* it is optional, or for a kind of input that was not given */
    char *why_unknown;        /* of the rule, or else of its first unknown row */
    const Problems *problems; /* the run's */
    TextList hints;
    double *smallest, *largest; /* by label; NAN where there was no number */
    Heap kept;
    Map like_findings;     /* of LikeFindings, for the first MOST_ROWS kinds; they count all rows */
    VEC(RowMark) marks;    /* only where an observer takes the records */
    VEC(bool) lacks_marks; /* by topic: some rows did not pass and have no mark */
} RuleResult;
typedef VEC(const RuleResult *) RuleResults;

RuleResult result_new(const Rule *rule, const Problems *problems);
void result_forget_extremes(RuleResult *result);
void result_free(RuleResult *result);
/* Whether a row with this verdict and weight would be among those kept. */
bool result_wants(const RuleResult *result, const Row *row);
/* Takes over a reference. */
void result_keep(RuleResult *result, Row *row);
/* The order of a report's rows, for VEC_SORT on pointers to them. */
int rows_in_order(const void *left, const void *right);
void result_sort(RuleResult *result);

uint64_t result_row_count(const RuleResult *result);

static inline ProblemList result_problems(const RuleResult *result) {
    return problems_at(result->problems, (ProblemPlace){.rule = result->rule->id});
}

/* The first of its problems that is a reason for exit status 3; or NULL. */
const Problem *result_refusal(const RuleResult *result);

/* Whether it had nothing to judge, and needs nothing. */
static inline bool result_is_skipped(const RuleResult *result) {
    return (result->lacks_records || result->lacks_input) && !result_refusal(result);
}

/* The first problem that kept it from judging evidence that was whole; or NULL. */
static inline const Problem *result_unjudged(const RuleResult *result) {
    return problem_list_find(result_problems(result), SEVERITY_UNJUDGED, SEVERITY_UNJUDGED);
}
/* "1 of 2 rows is unknown" */
void result_write_unknown_rows(Buf *out, const RuleResult *result);
/* For a rule that has a verdict: how many of its rows are unknown, and why. Nothing if it judged
 * everything. */
void result_write_unjudged(Buf *out, const RuleResult *result);
/* Why it is unknown, or what its worst finding says; empty if it has neither. */
const char *result_reason(const RuleResult *result);

/* A row that a person or an action should hear of at once. */
typedef struct {
    const Row *row;
    Record *record; /* the row's own, or its `per` interval */
    Stamp due;
    bool acts;
    const TextList *argv; /* of `run`, filled in */
} Alert;

/* Any of its functions may be NULL. */
typedef struct {
    /* Each closed interval, and each other record that has a name and is no begin or end. */
    void (*record)(void *context, Record *record);
    void (*alert)(void *context, const Alert *alert);
    void *context;
    RecordSink closed; /* hears of each interval that was open, once it is not */
} Observer;
