/* The slowest intervals and the histograms; see figures.h. */
#include "report/page/figures.h"
#include "report/wording.h"

enum { MOST_NAMES = 300, MOST_HISTOGRAMS = 60, BINS = 24 };

static void write_name(Buf *out, const char *tag, const Tables *tables, size_t index) {
    Buf name = {0};
    tally_write_name(&name, tables, index);
    page_element(out, tag, NULL, buf_str(&name));
    buf_free(&name);
}

static void write_bars(Buf *out, const Tally *tally) {
    const Series *all = &tally->durations_ms;
    double low = histogram_floor(tally, all);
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

static void write_axis(Buf *out, const Tally *tally) {
    Buf least = {0}, most = {0};
    write_measured(&least, tally->durations_ms.min, tally->resolution_ns);
    write_measured(&most, tally->durations_ms.max, tally->resolution_ns);
    buf_adds(out, "<div class=\"axis\">");
    if (str_eq(buf_str(&least), buf_str(&most)))
        buf_adds(&most, " each");
    else
        page_element(out, "span", NULL, buf_str(&least));
    page_element(out, "span", NULL, buf_str(&most));
    buf_adds(out, "</div>");
    buf_free(&least);
    buf_free(&most);
}

static void write_histogram(Buf *out, const Tables *tables, size_t index) {
    buf_adds(out, "<figure class=\"histogram\">");
    write_name(out, "figcaption", tables, index);
    write_bars(out, tables->sorted.at[index]);
    write_axis(out, tables->sorted.at[index]);
    buf_adds(out, "</figure>\n");
}

static void write_histograms(Buf *out, const Tables *tables) {
    size_t count = 0;
    buf_adds(out, "<div class=\"histograms\">\n");
    for (size_t i = 0; i < tables->sorted.n; i++) {
        if (!tables->sorted.at[i]->durations_ms.count)
            continue;
        count++;
        if (count <= MOST_HISTOGRAMS)
            write_histogram(out, tables, i);
    }
    buf_adds(out, "</div>\n");
    page_left_out(out, count - MIN_OF(count, (size_t)MOST_HISTOGRAMS), "histogram", "not drawn.");
}

typedef VEC(const Record *) Intervals;

static int64_t length_ns(const Record *interval) {
    return interval->time_ns - interval->start_ns;
}

/* Whether they ended or not, the longest first. Free `at`. */
static Intervals slowest_of(const Tally *tally) {
    Intervals all = {0};
    size_t ended = 0;
    size_t unended = 0;
    while (all.n < SLOWEST_KEPT && (tally->slowest[ended] || tally->unended[unended])) {
        const Record *closed = tally->slowest[ended];
        const Record *open = tally->unended[unended];
        if (closed && (!open || length_ns(closed) >= length_ns(open)))
            VEC_PUSH(all, tally->slowest[ended++]);
        else
            VEC_PUSH(all, tally->unended[unended++]);
    }
    return all;
}

static void write_slowest_row(Buf *out, const Tables *tables, size_t index, Pins *pins) {
    const Tally *tally = tables->sorted.at[index];
    Intervals slowest = slowest_of(tally);
    buf_adds(out, "<tr>");
    write_name(out, "td", tables, index);
    buf_adds(out, "<td>");
    VEC_EACH (const Record *, interval, slowest) {
        Buf length = {0};
        if ((*interval)->pairing != PAIRING_PAIRED && !record_has_duration(*interval))
            buf_printf(&length, "(%s) for ", pairing_names[(*interval)->pairing]);
        write_measured(&length, ns_to_ms(length_ns(*interval)), tally->resolution_ns);
        size_t pin = pins ? pins_add(pins, occurrence_of(*interval)) : NO_PIN;
        page_selector(out, pins ? "pin" : NULL, pin, buf_str(&length));
        buf_free(&length);
    }
    buf_adds(out, "</td></tr>\n");
    free(slowest.at);
}

typedef struct {
    size_t index; /* among the sorted tallies */
    int64_t longest_ns;
} SlowName;

static int longest_first(const void *left, const void *right) {
    const SlowName *a = left;
    const SlowName *b = right;
    return a->longest_ns != b->longest_ns ? COMPARE(b->longest_ns, a->longest_ns)
                                          : COMPARE(a->index, b->index);
}

static void write_slowest(Buf *out, const Tables *tables, Pins *pins) {
    VEC(SlowName) names = {0};
    for (size_t i = 0; i < tables->sorted.n; i++) {
        Intervals slowest = slowest_of(tables->sorted.at[i]);
        if (slowest.n)
            VEC_PUSH(names, (SlowName){.index = i, .longest_ns = length_ns(slowest.at[0])});
        free(slowest.at);
    }
    VEC_SORT(names, longest_first);
    size_t count = names.n;
    if (count)
        buf_adds(out, "<table class=\"slowest\"><tr><th>interval</th><th>slowest</th></tr>\n");
    for (size_t i = 0; i < MIN_OF(count, (size_t)MOST_NAMES); i++)
        write_slowest_row(out, tables, names.at[i].index, pins);
    free(names.at);
    buf_adds(out, count ? "</table>\n" : "");
    page_left_out(out, count - MIN_OF(count, (size_t)MOST_NAMES), "name",
                  "not listed; --format json has them all.");
}

void figure_write_tallies(Buf *out, const Tables *tables, Pins *pins) {
    if (!tables->sorted.n)
        return;
    write_slowest(out, tables, pins);
    write_histograms(out, tables);
}
