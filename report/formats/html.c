/* The report as one page. All but the timeline, the selection and the flame graphs reads without
 * its scripts. */
#include "report/formats/formats.h"
#include "report/formats/html_answers.h"
#include "report/formats/html_tables.h"
#include "report/page/capture_data.h"
#include "report/page/flame_data.h"
#include "report/page/page.h"

enum { MOST_ACTIONS = 50, MOST_CAUSES = 50, LONGEST_OUTPUT = 4000 };

static void write_heading(HtmlReport *page) {
    buf_adds(&page->body, "<header><h1>");
    Headline headline = summary_headline(page->report);
    buf_printf(&page->body, "<span class=\"badge %s\">%s</span> ", verdict_names[headline.verdict],
               headline.word);
    summary_counts(&page->text, page->report);
    html_element(page, "span", NULL);
    buf_adds(&page->body, "</h1>\n");
    summary_inputs(&page->text, page->report);
    html_element(page, "p", "faint");
    summary_hitch_ratio(&page->text, page->report);
    html_element(page, "p", "headline");
    buf_adds(&page->body, "</header>\n");
}

/* The interval that it gave a cause, or else a finding with the stamp that set it off. */
static size_t pin_of_sample(const Pins *pins, const ActionResult *action) {
    const Occurrence *named = action->cause ? &action->cause->interval : NULL;
    for (size_t i = 0; action->stacks && i < pins->all.n; i++) {
        const Occurrence *pinned = &pins->all.at[i].occurrence;
        if (named ? pinned->stamp.ns == named->stamp.ns && str_eq(pinned->name, named->name)
                  : pinned->stamp.ns == action->stamp.ns)
            return i;
    }
    return NO_PIN;
}

static void write_action(HtmlReport *page, const ActionResult *action) {
    buf_adds(&page->body, "<details class=\"action\"");
    size_t about = pin_of_sample(&page->pins, action);
    if (about != NO_PIN)
        buf_printf(&page->body, " data-about=\"%zu\"", about);
    buf_adds(&page->body, action_has_cause(action) ? " open>" : ">");
    stamp_write_clock(&page->text, action->stamp);
    buf_printf(&page->text, "  %s: ", action->rule);
    summary_action(&page->text, action);
    html_element(page, "summary", NULL);
    Str output = str_of(action->output);
    if (action->calls.nodes.n) {
        page_flame_graph(&page->body, &action->calls,
                         action->stacks ? action->stacks->blame.culprit.function : (Str){0});
    } else {
        page_element(&page->body, "pre", NULL, str_head(output, LONGEST_OUTPUT));
        html_left_out(page, str_skip(output, LONGEST_OUTPUT).n, "byte", "of its output not shown.");
    }
    buf_adds(&page->body, "</details>\n");
}

static void write_actions(HtmlReport *page) {
    const Actions *actions = page->report->actions;
    summary_action_counts(&page->text, actions);
    if (!page->text.n)
        return;
    buf_adds(&page->body, "<h2>Samples and actions</h2>\n");
    html_element(page, "p", "faint");
    ActionList all = summary_actions(actions, ACTIONS_CAUSES_FIRST, SIZE_MAX);
    size_t shown = MIN_OF(all.n, (size_t)MOST_ACTIONS);
    for (size_t i = 0; i < shown; i++)
        write_action(page, all.at[i]);
    html_left_out(page, all.n - shown, "action", "not listed; see --format json.");
    free(all.at);
}

static bool has_timeline(const Report *report) {
    int64_t first_ns;
    int64_t last_ns;
    return report->timeline && report->timeline->count && !timeline_error(report->timeline) &&
           evidence_extent(&report->results->evidence, &first_ns, &last_ns);
}

static void write_timeline(HtmlReport *page) {
    const Timeline *timeline = page->report->timeline;
    if (page->has_timeline) {
        buf_adds(&page->body, "<div id=\"timeline\"></div>\n<div id=\"selection\"></div>\n");
    } else if (timeline && timeline_error(timeline)) {
        buf_printf(&page->text, "There is no timeline: %s.", timeline_error(timeline));
        html_element(page, "p", "left-out");
    }
}

/* It comes last, since every section adds pins. */
static void write_data(HtmlReport *page, const CauseLines *causes) {
    buf_adds(&page->body, "<div id=\"capture\" hidden><script type=\"application/json\">");
    capture_data_write(&page->body, page->report, &page->pins, causes);
    buf_adds(&page->body, "</script></div>\n");
}

void report_write_html(Buf *out, const Report *report) {
    HtmlReport page = {.report = report, .has_timeline = has_timeline(report)};
    CauseLines causes = summary_causes(report, MOST_CAUSES);
    write_heading(&page);
    html_write_answers(&page, &causes);
    write_timeline(&page);
    write_actions(&page);
    html_write_tables(&page);
    if (page.has_timeline)
        write_data(&page, &causes);
    buf_printf(&page.text, "%s: ", summary_headline(report).word);
    summary_counts(&page.text, report);
    page_write(out, buf_str(&page.text), buf_str(&page.body));
    cause_lines_free(&causes);
    pins_free(&page.pins);
    buf_free(&page.body);
    buf_free(&page.text);
}
