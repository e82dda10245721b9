#include "report/formats/html_answers.h"

#include "analyzer/base/escape.h"
#include "report/page/page.h"

enum { ROWS_PER_RULE = 100, MOST_LISTED = 600, MOST_PINNED = 5000, OPEN_CAUSES = 3 };

static bool has_moment(const Row *row) {
    return row->stamp.kind != STAMP_NONE;
}

static void write_place(HtmlReport *page, const Row *row, size_t pin) {
    summary_place(&page->text, row);
    if (pin == NO_PIN)
        html_element(page, "span", "place");
    else
        html_selector(page, "pin", pin);
}

/* Writes and empties page->text. */
static void write_fact(HtmlReport *page, const char *label, const char *class) {
    if (!page->text.n)
        return;
    page_element(&page->body, "dt", NULL, str_of(label));
    html_element(page, "dd", class);
}

static void write_facts(HtmlReport *page, const Finding *finding) {
    buf_adds(&page->body, "<dl>");
    summary_condition(&page->text, finding);
    write_fact(page, "Condition", NULL);
    const Cause *cause = finding->row->cause;
    if (cause) {
        cause_describe(&page->text, cause);
        bool is_sure = !cause_is_partial(cause) && !cause->is_presumed;
        write_fact(page, is_sure ? "Cause" : "Possible cause", "code");
    }
    summary_next_step(&page->text, page->report, finding);
    write_fact(page, "Next", NULL);
    buf_adds(&page->body, "</dl>\n");
}

static void write_context(Buf *out, const Row *row) {
    if (!row->context.n)
        return;
    buf_adds(out, "<details><summary>Records around it</summary><pre>");
    VEC_EACH (char *const, line, row->context) {
        escape_xml(out, str_of(*line));
        buf_addc(out, '\n');
    }
    buf_adds(out, "</pre></details>\n");
}

/* The findings of one rule, the worst first. */
typedef struct {
    const Finding *at;
    size_t n, listed;
    size_t pin; /* of the first */
} RuleFindings;
typedef VEC(RuleFindings) FindingsByRule;

static size_t pin_listed(HtmlReport *page, const Row *row) {
    return has_moment(row) ? pins_add_finding(&page->pins, row, true) : NO_PIN;
}

static void write_other_findings(HtmlReport *page, const RuleFindings *rule) {
    const uint64_t *counts = rule->at->result->counts;
    uint64_t total = counts[VERDICT_FAIL] + counts[VERDICT_WARN];
    if (total <= 1)
        return;
    buf_adds(&page->body, "<details><summary>");
    write_count(&page->body, total - 1);
    buf_adds(&page->body, " more from this rule</summary>\n");
    for (size_t i = 1; i < rule->listed; i++) {
        const Finding *finding = &rule->at[i];
        buf_adds(&page->body, "<div class=\"line\">");
        html_badge(page, finding->verdict);
        buf_adds(&page->text, finding->text);
        summary_row_cause(&page->text, finding);
        html_element(page, "span", "says");
        write_place(page, finding->row, pin_listed(page, finding->row));
        buf_adds(&page->body, "</div>\n");
    }
    html_left_out(page, total - rule->listed, "finding",
                  "not listed; --format json has the worst 1,000 of each rule.");
    buf_adds(&page->body, "</details>\n");
}

static void write_rule(HtmlReport *page, const RuleFindings *rule) {
    const Finding *worst = rule->at;
    buf_printf(&page->body, "<div class=\"finding %s\"><div class=\"line\">",
               verdict_names[worst->verdict]);
    html_badge(page, worst->verdict);
    page_element(&page->body, "h3", NULL, worst->result->rule->id);
    buf_adds(&page->text, worst->text);
    html_element(page, "span", "says");
    write_place(page, worst->row, rule->pin);
    buf_adds(&page->body, "</div>\n");
    write_facts(page, worst);
    buf_adds(&page->body, "<div class=\"folds\">");
    write_other_findings(page, rule);
    write_context(&page->body, worst->row);
    buf_adds(&page->body, "</div></div>\n");
}

/* Each rule's worst is pinned before any rule's second. */
static FindingsByRule group_by_rule(HtmlReport *page, const Findings *findings) {
    FindingsByRule rules = {0};
    size_t listed = 0;
    for (size_t i = 0, count = findings_count_rows(findings); i < count; i++) {
        const Finding *finding = &findings->at[i];
        if (!rules.n || finding->is_first)
            VEC_PUSH(rules, (RuleFindings){.at = finding, .pin = pin_listed(page, finding->row)});
        RuleFindings *rule = &rules.at[rules.n - 1];
        rule->n++;
        if (finding->is_first || (rule->listed < ROWS_PER_RULE && listed < MOST_LISTED)) {
            rule->listed++;
            listed++;
        }
    }
    return rules;
}

/* Findings that are not listed still show their messages when their bars are selected. */
static void pin_unlisted(HtmlReport *page, const FindingsByRule *rules) {
    VEC_EACH (const RuleFindings, rule, *rules)
        for (size_t i = rule->listed; i < MIN_OF(rule->n, MOST_PINNED / rules->n); i++)
            if (has_moment(rule->at[i].row))
                pins_add_finding(&page->pins, rule->at[i].row, false);
}

static void write_cause(HtmlReport *page, const CauseLine *line, size_t index) {
    const CauseGroup *group = line->group;
    VEC_EACH (const Occurrence, occurrence, group->longest)
        pins_add(&page->pins, *occurrence);
    buf_adds(&page->body, "<div class=\"line cause\">");
    page_element(&page->body, "span", "badge", str_of(cause_label(&group->cause)));
    page_element(&page->body, "b", NULL, group->worst.name);
    buf_adds(&page->text, line->text);
    html_element(page, "span", "says");
    if (group->count > 1 && page->has_timeline)
        write_counted(&page->text, group->count, "occurrence");
    else
        summary_cause_place(&page->text, page->report, group);
    html_selector(page, "cause", index);
    buf_adds(&page->body, "</div>\n");
}

static void write_causes(HtmlReport *page, const CauseLines *causes) {
    if (!causes->shown.n)
        return;
    buf_adds(&page->body, "<h2 class=\"unseen\">Causes</h2>\n<div class=\"causes\">");
    for (size_t i = 0; i < causes->shown.n; i++) {
        if (i == OPEN_CAUSES) {
            buf_adds(&page->body, "<details><summary>");
            write_counted(&page->body, causes->shown.n - i + causes->left_out, "more cause");
            buf_adds(&page->body, "</summary>\n");
        }
        write_cause(page, &causes->shown.at[i], i);
    }
    summary_causes_left_out(&page->text, causes);
    html_element(page, "p", "left-out");
    buf_adds(&page->body, causes->shown.n > OPEN_CAUSES ? "</details></div>\n" : "</div>\n");
}

/* They stay unfolded where they are all that there is to read. */
static void write_unknown(HtmlReport *page, const Findings *findings) {
    size_t first = findings_count_rows(findings);
    if (first == findings->n)
        return;
    buf_printf(&page->body, "<details class=\"unknown\"%s><summary>",
               report_is_unsure(page->report) ? " open" : "");
    write_counted(&page->body, findings->n - first, "doubt");
    buf_adds(&page->body, "</summary>\n");
    for (size_t i = first; i < findings->n; i++) {
        buf_adds(&page->body, "<div class=\"line\">");
        html_badge(page, findings->at[i].verdict);
        page_element(&page->body, "b", NULL, findings->at[i].id);
        buf_adds(&page->text, findings->at[i].text);
        html_element(page, "span", "says");
        buf_adds(&page->body, "</div>\n");
    }
    buf_adds(&page->body, "</details>\n");
}

static void write_evidence(HtmlReport *page) {
    const Results *results = page->report->results;
    bool is_complete = results_are_complete(results);
    bool is_sound = is_complete && !results_are_empty(results);
    const char *sound_class = tables_unpaired(&results->tables) ? " unpaired" : "";
    buf_printf(&page->body, "<div class=\"evidence%s\">", is_sound ? sound_class : " incomplete");
    buf_adds(&page->text, is_complete ? "Evidence: " : "Evidence is incomplete: ");
    summary_health(&page->text, page->report);
    html_element(page, "p", NULL);
    summary_skipped(&page->text, page->report);
    if (page->text.n) {
        buf_adds(&page->body, "<p class=\"faint\">Skipped: ");
        html_element(page, "span", NULL);
        buf_adds(&page->body, "</p>\n");
    }
    TextList hints = summary_hints(page->report);
    VEC_EACH (char *const, hint, hints) {
        buf_adds(&page->text, *hint);
        html_element(page, "p", "faint");
    }
    buf_adds(&page->body, "</div>\n");
}

void html_write_answers(HtmlReport *page, const CauseLines *causes) {
    Findings findings = summary_findings(page->report, MOST_ROWS);
    FindingsByRule rules = group_by_rule(page, &findings);
    if (rules.n)
        buf_adds(&page->body, "<h2 class=\"unseen\">Findings</h2>\n");
    VEC_EACH (const RuleFindings, rule, rules)
        write_rule(page, rule);
    write_causes(page, causes);
    write_evidence(page);
    write_unknown(page, &findings);
    pin_unlisted(page, &rules);
    free(rules.at);
    findings_free(&findings);
}
