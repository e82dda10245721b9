/* The report as annotations. */
#include "report/annotation.h"
#include "report/formats/formats.h"
#include "report/summary.h"

enum { ROWS_PER_RULE = 3, MOST_CAUSES = 5 };

static const char *level_of(Verdict verdict) {
    if (verdict == VERDICT_FAIL)
        return "error";
    return verdict == VERDICT_WARN ? "warning" : "notice";
}

static const char *level_of_evidence(const Report *report) {
    if (report->status == STATUS_UNKNOWN || report->status == STATUS_ERROR)
        return "error";
    return results_are_complete(report->results) && !results_are_empty(report->results) ? "notice"
                                                                                        : "warning";
}

/* The culprit's line, if its file is under the working directory. `cause` may be NULL. */
static Place source_of(const Cause *cause) {
    return cause ? place_below_here(cause->blame.culprit.file, cause->blame.culprit.line)
                 : (Place){0};
}

static void write_finding(Buf *out, const Finding *finding, Buf *message) {
    const Row *row = finding->row;
    buf_printf(message, "%s%s", row ? "" : "unknown: ", finding->text);
    if (row && row->stamp.kind != STAMP_NONE) {
        buf_adds(message, " at ");
        stamp_write_clock(message, row->stamp);
    }
    summary_row_cause(message, finding);
    Place place = source_of(row ? row->cause : NULL);
    if (row && !place.file.n)
        place = place_below_here(str_of(row->file), row->line);
    if (row && row->file && !place.file.n) {
        buf_adds(message, " (");
        row_write_source(message, row);
        buf_addc(message, ')');
    }
    annotate(out, level_of(finding->verdict), finding->id, place, message);
}

static void write_causes(Buf *out, const Report *report, Buf *message) {
    CauseLines causes = summary_causes(report, MOST_CAUSES);
    VEC_EACH (const CauseLine, line, causes.shown) {
        char *title =
            format_new("%s of %.*s", cause_is_partial(&line->group->cause) ? "part" : "cause",
                       STR_ARG(line->group->worst.name));
        buf_adds(message, line->text);
        annotate(out, "notice", str_of(title), source_of(&line->group->cause), message);
        free(title);
    }
    cause_lines_free(&causes);
}

void report_write_github(Buf *out, const Report *report) {
    Buf message = {0};
    Findings findings = summary_findings(report, ROWS_PER_RULE);
    size_t rows = findings_count_rows(&findings);
    for (size_t i = 0; i < rows; i++)
        if (findings.at[i].is_first)
            write_finding(out, &findings.at[i], &message);
    for (size_t i = 0; i < rows; i++)
        if (!findings.at[i].is_first)
            write_finding(out, &findings.at[i], &message);
    write_causes(out, report, &message);
    for (size_t i = rows; i < findings.n; i++)
        write_finding(out, &findings.at[i], &message);
    buf_printf(&message, "%s: ", summary_headline(report).word);
    summary_counts(&message, report);
    buf_addc(&message, '\n');
    summary_inputs(&message, report);
    buf_adds(&message, "; ");
    summary_health(&message, report);
    TextList hints = summary_hints(report);
    VEC_EACH (char *const, hint, hints)
        buf_printf(&message, "\nhint: %s", *hint);
    annotate(out, level_of_evidence(report), STR("spwatch"), (Place){0}, &message);
    findings_free(&findings);
    buf_free(&message);
}
