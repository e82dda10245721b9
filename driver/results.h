/* What an analysis found. Every report is written from this and nothing else. */
#pragma once

#include "analyzer/explain/causes.h"
#include "analyzer/stats/tables.h"
#include "driver/hitch_time.h"
#include "driver/status.h"
#include "driver/symbols.h"

typedef struct {
    const RuleSet *rules;
    Evidence evidence; /* grows as records are read */
    Builds builds;     /* whose frames lacked names */

    /* These are set by analysis_finish. */
    Tables tables;
    HitchTime hitches;
    Causes causes;
    RuleResults by_rule;
    TextList hints;
    size_t refusal_hints; /* so many come first, and repeat a refusal */
    Verdict verdict;      /* of the rules alone */
    Status status;        /* before --fail-on never */

} Results;

static inline bool results_are_complete(const Results *results) {
    return !problems_reach(&results->evidence.problems, SEVERITY_INCOMPLETE);
}

static inline bool results_have_doubts(const Results *results) {
    return problems_reach(&results->evidence.problems, SEVERITY_UNJUDGED);
}

/* Whether there was nothing to judge. */
static inline bool results_are_empty(const Results *results) {
    return results->verdict == VERDICT_UNKNOWN;
}

/* How many of the rules that can warn or fail have that verdict. */
static inline size_t results_count(const Results *results, Verdict verdict) {
    size_t count = 0;
    VEC_EACH (const RuleResult *const, result, results->by_rule)
        if ((*result)->verdict == verdict && rule_judges((*result)->rule) &&
            !result_is_skipped(*result))
            count++;
    return count;
}
