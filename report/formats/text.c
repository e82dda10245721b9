/* The report for a terminal or a CI log: verdict, findings, tables, health. */
#include "analyzer/base/escape.h"
#include "report/formats/formats.h"
#include "report/summary.h"
#include "report/wrap.h"

enum {
    VERDICT_WIDTH = 9,
    ROWS_PER_RULE = 3,
    ROWS_PER_TABLE = 10,
    MOST_NAMES = 300,
    MOST_ACTIONS = 20,
    MOST_CAUSES = 10,
    NARROWEST_TEXT = 36
};
#define FAINT "\033[2m"
#define PLAIN "\033[0m"

typedef struct {
    Buf *out;
    const Report *report;
    Buf text; /* plain, on its way out */
    size_t id_width;
} Page;

static void paint(Page *page, const char *colour) {
    if (page->report->colour)
        buf_adds(page->out, colour);
}

static void pad_to(Page *page, size_t column) {
    buf_repeat(page->out, " ", MAX_OF(column, wrap_column(page->out) + 2) - wrap_column(page->out));
}

static bool fits(const Page *page, size_t width) {
    return !page->report->screen_width ||
           wrap_column(page->out) + width <= page->report->screen_width;
}

/* Writes and empties page->text. */
static void flow(Page *page, size_t indent) {
    wrap_add(page->out, buf_str(&page->text), indent, page->report->screen_width);
    page->text.n = 0;
}

/* page->text, faint, after a gap or on a line of its own. */
static void flow_aside(Page *page, size_t gap, size_t indent) {
    if (!page->text.n)
        return;
    if (fits(page, gap + utf8_width(buf_str(&page->text))))
        buf_repeat(page->out, " ", gap);
    else
        wrap_new_line(page->out, indent);
    paint(page, FAINT);
    flow(page, indent);
    paint(page, PLAIN);
}

static void shout(Page *page, Verdict verdict, const char *word) {
    paint(page, verdict_colour(verdict));
    buf_adds(page->out, word);
    paint(page, PLAIN);
}

/* Starts a line with a verdict and an id, and gives the column where its text goes. */
static size_t lead(Page *page, Verdict verdict, const char *word, Str id) {
    size_t indent = VERDICT_WIDTH + page->id_width + 2, screen_width = page->report->screen_width;
    shout(page, verdict, word);
    pad_to(page, VERDICT_WIDTH);
    wrap_add(page->out, id, VERDICT_WIDTH, screen_width);
    if (screen_width && indent + NARROWEST_TEXT > screen_width) {
        if (*word)
            wrap_new_line(page->out, 0);
        indent = VERDICT_WIDTH;
    } else if (screen_width && utf8_width(id) > page->id_width) {
        wrap_new_line(page->out, 0);
    }
    if (id.n || wrap_column(page->out) != indent)
        pad_to(page, indent);
    return indent;
}

static void widen(Page *page, Str id) {
    page->id_width = MAX_OF(page->id_width, MIN_OF(utf8_width(id), 32));
}

static void start_section(Page *page) {
    if (!str_ends(buf_str(page->out), "\n\n"))
        buf_addc(page->out, '\n');
}

/* page->text on a line of its own, under the text of a finding. */
static void write_detail(Page *page, size_t indent) {
    if (!page->text.n)
        return;
    wrap_new_line(page->out, indent);
    flow(page, indent);
}

static void write_findings(Page *page, const Findings *findings, size_t from, size_t to) {
    for (size_t place = from; place < to; place++) {
        const Finding *finding = &findings->at[place];
        bool repeats = !finding->is_first && finding[-1].verdict == finding->verdict;
        size_t indent = lead(page, finding->verdict, repeats ? "" : verdict_shout(finding->verdict),
                             finding->is_first ? finding->id : STR(""));
        buf_adds(&page->text, finding->text);
        flow(page, indent);
        summary_place(&page->text, finding->row);
        flow_aside(page, 4, indent);
        if (finding->is_first) {
            summary_condition(&page->text, finding);
            write_detail(page, indent);
        }
        for (size_t i = 0; finding->is_first && finding->row && i < finding->row->context.n; i++) {
            wrap_new_line(page->out, VERDICT_WIDTH + 2);
            buf_adds(&page->text, finding->row->context.at[i]);
            flow_aside(page, 0, VERDICT_WIDTH + 4);
        }
        wrap_new_line(page->out, 0);
    }
}

static void write_causes(Page *page, const CauseLines *causes) {
    VEC_EACH (const CauseLine, line, causes->shown) {
        const char *label = cause_label(&line->group->cause);
        bool repeats =
            line != causes->shown.at && !strcmp(label, cause_label(&line[-1].group->cause));
        size_t indent = lead(page, VERDICT_INFO, repeats ? "" : label, line->group->worst.name);
        buf_adds(&page->text, line->text);
        flow(page, indent);
        wrap_new_line(page->out, 0);
    }
    summary_causes_left_out(&page->text, causes);
    if (!page->text.n)
        return;
    flow_aside(page, VERDICT_WIDTH, VERDICT_WIDTH);
    wrap_new_line(page->out, 0);
}

/* One step is enough: that of the worst finding which has one. Like a cause, it stands beside the
 * name of its interval. */
static void write_next_step(Page *page, const Findings *findings) {
    VEC_EACH (const Finding, finding, *findings) {
        summary_next_step(&page->text, page->report, finding);
        if (!page->text.n)
            continue;
        const Topic *topic = finding->row->topic;
        flow(page, lead(page, VERDICT_INFO, "NEXT", topic ? topic->name : STR("")));
        wrap_new_line(page->out, 0);
        return;
    }
}

static void write_grid(Page *page, Grid grid, size_t indent) {
    grid_write_text(page->out, &grid, indent, page->report->screen_width);
    grid_free(&grid);
}

/* The others have one row of values. */
static bool has_table(const RuleResult *result) {
    return result->rule->by.n || rule_has_per(result->rule);
}

static void write_value_lines(Page *page) {
    start_section(page);
    VEC_EACH (const RuleResult *const, each, page->report->results->by_rule) {
        const RuleResult *result = *each;
        if (!summary_has_values(result) || has_table(result))
            continue;
        size_t indent =
            lead(page, result->verdict, verdict_names[result->verdict], result->rule->id);
        summary_values(&page->text, result->rows.at[0]);
        flow(page, indent);
        wrap_new_line(page->out, 0);
    }
}

static void write_value_tables(Page *page) {
    VEC_EACH (const RuleResult *const, each, page->report->results->by_rule) {
        const RuleResult *result = *each;
        if (!summary_has_values(result) || !has_table(result))
            continue;
        start_section(page);
        shout(page, result->verdict, verdict_names[result->verdict]);
        pad_to(page, VERDICT_WIDTH);
        wrap_add(page->out, result->rule->id, VERDICT_WIDTH, page->report->screen_width);
        wrap_new_line(page->out, 0);
        write_grid(page, summary_rule_grid(result, ROWS_PER_TABLE), VERDICT_WIDTH);
    }
}

static void write_note(Page *page, const char *label) {
    buf_adds(page->out, label);
    flow(page, strlen(label));
    wrap_new_line(page->out, 0);
}

static void write_action(Page *page, const ActionResult *action) {
    Verdict colour =
        action->status == ACTION_OK || action->missed_ms > 0 ? VERDICT_INFO : VERDICT_WARN;
    const char *word = action->cause ? "sample" : action_label(action); /* its cause is above */
    size_t indent = lead(page, colour, word, str_of(action->rule));
    stamp_write_clock(&page->text, action->stamp);
    buf_separate(&page->text, "  ");
    summary_action(&page->text, action);
    flow(page, indent);
    wrap_new_line(page->out, 0);
}

static void write_actions(Page *page) {
    const Actions *actions = page->report->actions;
    ActionList shown = summary_actions(actions, ACTIONS_CAUSES_FIRST, MOST_ACTIONS);
    VEC_EACH (const ActionResult *, action, shown)
        write_action(page, *action);
    free(shown.at);
}

void report_write_text(Buf *out, const Report *report) {
    const Results *results = report->results;
    Page page = {.out = out, .report = report};
    Findings findings = summary_findings(report, ROWS_PER_RULE);
    VEC_EACH (const Finding, finding, findings)
        widen(&page, finding->id);
    CauseLines causes = summary_causes(report, MOST_CAUSES);
    VEC_EACH (const CauseLine, line, causes.shown)
        widen(&page, line->group->worst.name);
    VEC_EACH (const RuleResult *const, result, results->by_rule)
        if (summary_has_values(*result))
            widen(&page, (*result)->rule->id);

    Headline headline = summary_headline(report);
    shout(&page, headline.verdict, headline.word);
    buf_adds(out, "  ");
    summary_counts(&page.text, report);
    flow(&page, 6);
    summary_inputs(&page.text, report);
    flow_aside(&page, 8, 6);
    wrap_new_line(out, 0);

    start_section(&page);
    write_findings(&page, &findings, 0, findings_count_rows(&findings));
    write_causes(&page, &causes);
    write_actions(&page);
    write_next_step(&page, &findings);
    summary_hitch_ratio(&page.text, report);
    if (page.text.n)
        write_note(&page, "HITCHES  ");
    write_findings(&page, &findings, findings_count_rows(&findings), findings.n);
    summary_action_counts(&page.text, report->actions);
    if (page.text.n)
        write_note(&page, "actions: ");
    write_value_lines(&page);
    write_value_tables(&page);
    start_section(&page);
    write_grid(&page, summary_interval_grid(report, MOST_NAMES, true), 0);
    start_section(&page);
    write_grid(&page, summary_event_grid(report, MOST_NAMES), 0);
    start_section(&page);
    summary_health(&page.text, report);
    write_note(&page, "capture: ");
    summary_skipped(&page.text, report);
    if (page.text.n)
        write_note(&page, "skipped: ");
    TextList hints = summary_hints(report);
    VEC_EACH (char *const, hint, hints) {
        buf_adds(&page.text, *hint);
        write_note(&page, "hint: ");
    }
    findings_free(&findings);
    cause_lines_free(&causes);
    buf_free(&page.text);
}
