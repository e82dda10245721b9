/* JUnit XML: a test case for each rule. Unknown is skipped, and a warning fails only if the exit
 * status says so too. */
#include "report/formats/formats.h"
#include "report/junit_suite.h"
#include "report/summary.h"

enum { ROWS_PER_RULE = 20, MOST_CAUSES = 20 };

static void add_rule(Suite *suite, const Report *report, const RuleResult *result,
                     const Findings *findings, Buf *details) {
    const char *message = result->why_unknown;
    VEC_EACH (const Finding, finding, *findings) {
        if (finding->result != result || result->verdict == VERDICT_UNKNOWN)
            continue;
        if (finding->is_first && finding->row)
            message = finding->text;
        buf_printf(details, "%s %s", verdict_shout(finding->verdict), finding->text);
        summary_row_cause(details, finding);
        buf_adds(details, "  ");
        summary_place(details, finding->row);
        buf_addc(details, '\n');
    }
    if (summary_has_values(result) && result->rows.n == 1)
        summary_values(details, result->rows.at[0]);
    bool fails = result->verdict == VERDICT_FAIL ||
                 (result->verdict == VERDICT_WARN && report->warnings_fail);
    TestCase test = {.class = report->results->rules->files.at[result->rule->file]->name,
                     .name = result->rule->id,
                     .message = message,
                     .details = buf_str(details)};
    if (fails)
        test.result = TEST_FAILED;
    else if (result->verdict == VERDICT_UNKNOWN)
        test.result = TEST_SKIPPED;
    suite_add(suite, test);
    details->n = 0;
}

void report_write_junit(Buf *out, const Report *report) {
    const Results *results = report->results;
    Suite suite = {0};
    Buf details = {0}, health = {0};
    Findings findings = summary_findings(report, ROWS_PER_RULE);
    VEC_EACH (const RuleResult *const, result, results->by_rule)
        add_rule(&suite, report, *result, &findings, &details);
    CauseLines causes = summary_causes(report, MOST_CAUSES);
    VEC_EACH (const CauseLine, line, causes.shown)
        buf_printf(&health, "CAUSE %.*s  %s\n", STR_ARG(line->group->worst.name), line->text);
    cause_lines_free(&causes);
    summary_inputs(&health, report);
    buf_adds(&health, results_are_complete(results) ? "; " : "; evidence incomplete; ");
    summary_health(&health, report);
    TextList hints = summary_hints(report);
    VEC_EACH (char *const, hint, hints)
        buf_printf(&health, "\nhint: %s", *hint);
    /* A suite in which everything was skipped would look green. */
    bool is_error = report->status == STATUS_UNKNOWN || report->status == STATUS_ERROR;
    if (is_error || !suite.tests) {
        VEC_EACH (const Finding, finding, findings)
            if (!finding->row)
                buf_printf(&details, "%.*s: %s\n", STR_ARG(finding->id), finding->text);
        buf_add(&details, buf_str(&health));
        suite_add(&suite, (TestCase){.class = STR("capture"),
                                     .name = STR("evidence"),
                                     .result = is_error ? TEST_ERROR : TEST_PASSED,
                                     .message = "the evidence is not enough to judge by",
                                     .details = buf_str(&details)});
    }
    suite_write(out, &suite, buf_str(&health));
    findings_free(&findings);
    buf_free(&details);
    buf_free(&health);
}
