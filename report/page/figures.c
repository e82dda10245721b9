#include "report/page/figures.h"

#include "analyzer/base/escape.h"
#include "report/page/flame_data.h"
#include "report/wording.h"

enum { LONGEST_OUTPUT = 4000 };

bool figure_has_timeline(const Report *report) {
    int64_t first_ns;
    int64_t last_ns;
    return report->timeline && report->timeline->count && !timeline_error(report->timeline) &&
           evidence_extent(&report->results->evidence, &first_ns, &last_ns);
}

void figure_write_timeline(Buf *out, const Report *report) {
    if (figure_has_timeline(report)) {
        buf_adds(out, "<div id=\"timeline\"></div>\n<div id=\"selection\"></div>\n");
    } else if (report->timeline && timeline_error(report->timeline)) {
        buf_adds(out, "<p class=\"left-out\">There is no timeline: ");
        page_text(out, str_of(timeline_error(report->timeline)));
        buf_adds(out, ".</p>\n");
    }
}

void figure_write_action(Buf *out, Redactor *redactor, const ActionResult *action, size_t pin) {
    buf_adds(out, "<details class=\"action\"");
    if (action->stacks && pin != NO_PIN)
        buf_printf(out, " data-about=\"%zu\"", pin);
    buf_adds(out, action_has_cause(action) ? " open>" : ">");
    Buf title = {0};
    stamp_write_clock(&title, action->stamp);
    buf_printf(&title, "  %s: ", action->rule);
    action_describe(&title, action);
    Buf scratch = {0};
    page_element(out, "summary", NULL, tagged_resolve(&scratch, redactor, buf_str(&title)));
    buf_free(&scratch);
    buf_free(&title);
    Str output = redact(redactor, TEXT_FREE, str_of(action->output));
    if (action->calls.nodes.n) {
        page_flame_graph(out, redactor, &action->calls,
                         action->stacks ? action->stacks->blame.culprit.function : (Str){0});
    } else {
        buf_adds(out, "<pre>");
        escape_xml(out, str_head(output, LONGEST_OUTPUT));
        buf_adds(out, "</pre>");
        page_left_out(out, str_skip(output, LONGEST_OUTPUT).n, "byte", "of its output not shown.");
    }
    buf_adds(out, "</details>\n");
}
