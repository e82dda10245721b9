#include "report/formats/html_tables.h"

#include "analyzer/base/escape.h"
#include "report/page/page.h"

enum { ROWS_PER_TABLE = 50, MOST_NAMES = 300, MOST_HISTOGRAMS = 60, BINS = 24 };

static void write_grid(HtmlReport *page, Grid grid) {
    grid_write_html(&page->body, &grid);
    grid_free(&grid);
}

static void write_bars(Buf *out, const Tally *tally) {
    const Series *all = &tally->durations_ms;
    double low = summary_histogram_floor(tally, all);
    double ratio = fmax(all->max / low, 1);
    uint64_t totals[BINS];
    uint64_t tallest = 1;
    series_histogram(all, low, all->max, totals, BINS);
    for (size_t i = 0; i < BINS; i++)
        tallest = MAX_OF(tallest, totals[i]);
    buf_adds(out, "<div class=\"bars\" aria-hidden=\"true\">");
    for (size_t i = 0; i < BINS; i++) {
        /* The square root keeps a lone outlier visible beside thousands. */
        double height = totals[i] ? fmax(100 * sqrt((double)totals[i] / (double)tallest), 4) : 0;
        buf_printf(out, "<i style=\"height:%.0f%%\" title=\"%llu from ", height,
                   (unsigned long long)totals[i]);
        write_measured(out, low * pow(ratio, (double)i / (double)BINS), tally->resolution_ns);
        buf_adds(out, "\"></i>");
    }
    buf_adds(out, "</div>");
}

static void write_axis(HtmlReport *page, const Tally *tally) {
    Buf least = {0};
    write_measured(&least, tally->durations_ms.min, tally->resolution_ns);
    write_measured(&page->text, tally->durations_ms.max, tally->resolution_ns);
    bool ends_are_alike = str_eq(buf_str(&least), buf_str(&page->text));
    buf_adds(&page->body, "<div class=\"axis\">");
    if (ends_are_alike)
        buf_adds(&page->text, " each");
    else
        page_element(&page->body, "span", NULL, buf_str(&least));
    html_element(page, "span", NULL);
    buf_adds(&page->body, "</div>");
    buf_free(&least);
}

static void write_histogram(HtmlReport *page, size_t index) {
    const Tables *tables = &page->report->results->tables;
    const Tally *tally = tables->sorted.at[index];
    buf_adds(&page->body, "<figure class=\"histogram\">");
    summary_tally_name(&page->text, tables, index);
    html_element(page, "figcaption", NULL);
    write_bars(&page->body, tally);
    write_axis(page, tally);
    buf_adds(&page->body, "</figure>\n");
}

static void write_histograms(HtmlReport *page) {
    const Tables *tables = &page->report->results->tables;
    size_t count = 0;
    buf_adds(&page->body, "<div class=\"histograms\">\n");
    for (size_t i = 0; i < tables->sorted.n; i++) {
        if (!tables->sorted.at[i]->durations_ms.count)
            continue;
        count++;
        if (count <= MOST_HISTOGRAMS)
            write_histogram(page, i);
    }
    buf_adds(&page->body, "</div>\n");
    html_left_out(page, count - MIN_OF(count, (size_t)MOST_HISTOGRAMS), "histogram", "not drawn.");
}

static void write_slowest_row(HtmlReport *page, size_t index) {
    const Tables *tables = &page->report->results->tables;
    const Tally *tally = tables->sorted.at[index];
    buf_adds(&page->body, "<tr>");
    summary_tally_name(&page->text, tables, index);
    html_element(page, "td", NULL);
    buf_adds(&page->body, "<td>");
    for (size_t i = 0; i < SLOWEST_KEPT && tally->slowest[i]; i++) {
        write_measured(&page->text, record_duration_ms(tally->slowest[i]), tally->resolution_ns);
        html_selector(page, "pin", pins_add(&page->pins, occurrence_of(tally->slowest[i])));
    }
    buf_adds(&page->body, "</td></tr>\n");
}

static void write_slowest(HtmlReport *page) {
    const Tables *tables = &page->report->results->tables;
    size_t count = 0;
    for (size_t i = 0; i < tables->sorted.n; i++) {
        if (!tables->sorted.at[i]->slowest[0])
            continue;
        if (!count)
            buf_adds(&page->body,
                     "<table class=\"slowest\"><tr><th>interval</th><th>slowest</th></tr>\n");
        count++;
        if (count <= MOST_NAMES)
            write_slowest_row(page, i);
    }
    buf_adds(&page->body, count ? "</table>\n" : "");
    html_left_out(page, count - MIN_OF(count, (size_t)MOST_NAMES), "name",
                  "not listed; --format json has them all.");
}

static void write_rules(HtmlReport *page) {
    const Results *results = page->report->results;
    if (results->by_rule.n)
        buf_adds(&page->body, "<h2>Rules</h2>\n");
    VEC_EACH (const RuleResult *const, result, results->by_rule) {
        buf_adds(&page->body, "<h3>");
        html_badge(page, (*result)->verdict);
        escape_xml(&page->body, (*result)->rule->id);
        buf_adds(&page->body, "</h3>\n");
        if (summary_has_values(*result))
            write_grid(page, summary_rule_grid(*result, ROWS_PER_TABLE));
    }
}

void html_write_tables(HtmlReport *page) {
    if (page->report->results->tables.sorted.n)
        buf_adds(&page->body, "<h2>Intervals and events</h2>\n");
    write_grid(page, summary_interval_grid(page->report, MOST_NAMES, false));
    write_slowest(page);
    write_histograms(page);
    write_grid(page, summary_event_grid(page->report, MOST_NAMES));
    write_rules(page);
}
