/* The report for a step summary or a pull request. */
#include "analyzer/base/escape.h"
#include "report/formats/formats.h"
#include "report/summary.h"

enum {
    ROWS_PER_RULE = 5,
    ROWS_PER_TABLE = 20,
    MOST_NAMES = 100,
    MOST_ACTIONS = 20,
    MOST_CAUSES = 20
};

/* Writes and empties `text`. */
static void write_line(Buf *out, const char *before, Buf *text, const char *after) {
    buf_adds(out, before);
    escape_markdown(out, buf_str(text));
    buf_adds(out, after);
    text->n = 0;
}

static void write_grid(Buf *out, Grid grid) {
    grid_write_markdown(out, &grid);
    grid_free(&grid);
}

static void add_findings(Grid *grid, const Findings *findings, size_t from, size_t to) {
    for (size_t i = from; i < to; i++) {
        const Finding *finding = &findings->at[i];
        grid_text(grid, str_of(verdict_shout(finding->verdict)));
        grid_text(grid, finding->id);
        grid_text(grid, str_of(finding->text));
        summary_place(grid_cell(grid), finding->row);
    }
}

static void add_causes(Grid *grid, const Report *report) {
    CauseLines causes = summary_causes(report, MOST_CAUSES);
    VEC_EACH (const CauseLine, line, causes.shown) {
        grid_text(grid, str_of(cause_label(&line->group->cause)));
        grid_text(grid, line->group->worst.name);
        grid_text(grid, str_of(line->text));
        summary_cause_place(grid_cell(grid), report, line->group);
    }
    grid->left_out = causes.left_out;
    cause_lines_free(&causes);
}

static void write_findings(Buf *out, const Report *report, Buf *text) {
    static const char *const headings[] = {"Verdict", "Rule", "Finding", "Where"};
    Findings findings = summary_findings(report, ROWS_PER_RULE);
    Grid grid = {0};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        grid_column(&grid, str_of(headings[i]), false);
    add_findings(&grid, &findings, 0, findings_count_rows(&findings));
    add_causes(&grid, report);
    add_findings(&grid, &findings, findings_count_rows(&findings), findings.n);
    write_grid(out, grid);
    VEC_EACH (const Finding, finding, findings) {
        if (!finding->is_first || !finding->row || !finding->row->context.n)
            continue;
        Grid context = {0};
        buf_printf(text, "Around %.*s", STR_ARG(finding->id));
        grid_column(&context, buf_str(text), false);
        text->n = 0;
        VEC_EACH (char *const, line, finding->row->context)
            grid_text(&context, str_of(*line));
        write_grid(out, context);
    }
    findings_free(&findings);
}

static void write_actions(Buf *out, const Actions *actions, Buf *text) {
    summary_action_counts(text, actions);
    if (!text->n)
        return;
    write_line(out, "**Actions:** ", text, "\n\n");
    ActionList shown = summary_actions(actions, ACTIONS_AS_FINISHED, MOST_ACTIONS);
    VEC_EACH (const ActionResult *, each, shown) {
        const ActionResult *action = *each;
        buf_printf(text, "%s (%s): ", action->rule, action_label(action));
        summary_action(text, action);
        write_line(out, "- ", text, "\n");
    }
    if (shown.n)
        buf_addc(out, '\n');
    free(shown.at);
}

void report_write_markdown(Buf *out, const Report *report) {
    static const char *const marks[] = {
        [VERDICT_FAIL] = "\u274c",    [VERDICT_WARN] = "\u26a0\ufe0f", [VERDICT_PASS] = "\u2705",
        [VERDICT_UNKNOWN] = "\u2754", [VERDICT_INFO] = "\u2139\ufe0f",
    };
    const Results *results = report->results;
    Buf text = {0};
    Headline headline = summary_headline(report);
    buf_printf(out, "## %s %s: ", marks[headline.verdict], headline.word);
    summary_counts(&text, report);
    write_line(out, "", &text, "\n\n");
    write_findings(out, report, &text);
    summary_inputs(&text, report);
    buf_adds(&text, "; ");
    summary_health(&text, report);
    write_line(out,
               results_are_complete(results) ? "**Evidence:** " : "**Evidence is incomplete:** ",
               &text, "\n\n");
    summary_skipped(&text, report);
    if (text.n)
        write_line(out, "**Skipped:** ", &text, "\n\n");
    TextList hints = summary_hints(report);
    VEC_EACH (char *const, hint, hints) {
        buf_adds(&text, *hint);
        write_line(out, "- Hint: ", &text, hint + 1 == hints.at + hints.n ? "\n\n" : "\n");
    }
    write_actions(out, report->actions, &text);
    write_grid(out, summary_interval_grid(report, MOST_NAMES, false));
    write_grid(out, summary_event_grid(report, MOST_NAMES));
    VEC_EACH (const RuleResult *const, result, results->by_rule) {
        if (!summary_has_values(*result))
            continue;
        buf_add(&text, (*result)->rule->id);
        write_line(out, "#### ", &text, "\n\n");
        write_grid(out, summary_rule_grid(*result, ROWS_PER_TABLE));
    }
    buf_free(&text);
}
