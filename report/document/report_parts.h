/* What the files that build a report's document share. */
#pragma once

#include "report/document/builders.h"
#include "report/document/cause_parts.h"
#include "report/page/capture_data.h"
#include "report/page/figures.h"
#include "report/wording.h"

typedef VEC(const Row *) RowList;

typedef struct {
    Document *document;
    const Report *report;
    bool has_timeline;
    Pins pins;
    ShownCauses causes;
    ShownCauses other_causes; /* left for report_add_other_causes */
    RowList unlisted;         /* findings to pin after all that is listed */
} ReportBuilder;

/* Free each list's `at`. */
RowList rows_worst_first(const RuleResult *result);
/* If a rule's findings are summed up, the worst of each sum comes before the rest. */
RowList findings_worst_first(const RuleResult *result);
/* By name and cause, the largest total first. Empty unless they are many, and of several kinds. */
typedef VEC(const LikeFindings *) FindingSums;
FindingSums finding_sums(const RuleResult *result);
/* The rules with findings, failures first, as places in the results' `by_rule`. */
typedef VEC(size_t) RulePlaces;
RulePlaces rules_with_findings(const Results *results);

/* Writes the step of the rule's worst finding that has one, and gives that finding; or NULL. */
const Row *rule_write_next_step(Buf *out, const Report *report, const RuleResult *result);

void report_add_findings(ReportBuilder *builder);
/* The refusals, then the rules that are unknown in whole or in part. */
void report_add_doubts(ReportBuilder *builder);
void report_add_causes(ReportBuilder *builder);
/* Those of healthy intervals. */
void report_add_other_causes(ReportBuilder *builder);
void report_add_actions(ReportBuilder *builder);
/* Adds the figures of the actions that are worth reading. */
void report_add_action_figures(ReportBuilder *builder);
void report_add_rule_values(ReportBuilder *builder);
void report_add_tallies(ReportBuilder *builder);

/* Whether it is worth advice even where no rule says so. */
static inline bool cause_group_is_stall(const CauseGroup *group) {
    return group->worst.is_report || occurrence_ms(&group->worst) >= STALL_MS;
}
