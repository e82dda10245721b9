#include "report/summary.h"

/* Whether a row that warns or fails is about one of the group's intervals. */
static bool explains_a_finding(const Results *results, const CauseGroup *group) {
    VEC_EACH (const RuleResult *const, result, results->by_rule)
        VEC_EACH (Row *const, row, (*result)->rows)
            if (row_is_finding(*row) && (*row)->cause &&
                str_eq((*row)->topic->name, group->worst.name) &&
                cause_is_like((*row)->cause, &group->cause))
                return true;
    return false;
}

static void add_line(CauseLines *lines, const CauseGroup *group) {
    Buf text = {0};
    if (group->count > 1)
        buf_printf(&text, "%llu times, ", (unsigned long long)group->count);
    write_duration(&text, ns_to_ms(group->total_ns));
    buf_adds(&text, group->count > 1 ? " in all" : "");
    buf_adds(&text, group->has_open ? " so far  " : "  ");
    cause_describe(&text, &group->cause);
    VEC_PUSH(lines->shown, (CauseLine){.group = group, .text = buf_take(&text)});
}

CauseLines summary_causes(const Report *report, size_t most) {
    const Results *results = report->results;
    CauseLines lines = {0};
    VEC(const CauseGroup *) others = {0};
    VEC_EACH (const CauseGroup, group, report->causes) {
        if (lines.shown.n < most && explains_a_finding(results, group))
            add_line(&lines, group);
        else
            VEC_PUSH(others, group);
    }
    for (size_t i = 0; i < others.n && lines.shown.n < most; i++)
        add_line(&lines, others.at[i]);
    lines.left_out = report->causes.n - lines.shown.n;
    free(others.at);
    return lines;
}

void cause_lines_free(CauseLines *lines) {
    VEC_EACH (CauseLine, line, lines->shown)
        free(line->text);
    free(lines->shown.at);
}

void summary_causes_left_out(Buf *out, const CauseLines *lines) {
    if (lines->left_out)
        buf_printf(out, "and %zu smaller; --format json has them all", lines->left_out);
}

void summary_cause_place(Buf *out, const Report *report, const CauseGroup *group) {
    stamp_write_clock(out, group->worst.stamp);
    if (group->worst.line)
        buf_adds(out, "  ");
    evidence_write_line(out, &report->results->evidence, group->worst.input, group->worst.line);
}

void summary_row_cause(Buf *out, const Finding *finding) {
    const Cause *cause = finding->row ? finding->row->cause : NULL;
    if (!cause)
        return;
    buf_adds(out, cause_is_partial(cause) ? "; " : "; cause: ");
    cause_describe(out, cause);
}
