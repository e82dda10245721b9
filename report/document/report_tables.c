/* The tables of intervals and events; see summary.h. */
#include "report/summary.h"

enum { SPARK_BINS = 8, FEWEST_FOR_SPARKLINE = 5 };

void summary_tally_name(Buf *out, const Tables *tables, size_t index) {
    const Topic *topic = tables->sorted.at[index]->topic;
    buf_add(out, topic->name);
    if (tables_name_repeats(tables, index) && topic->subsystem.n + topic->category.n)
        buf_printf(out, " [%.*s:%.*s]", STR_ARG(topic->subsystem), STR_ARG(topic->category));
}

double summary_histogram_floor(const Tally *tally, const Series *series) {
    return series->min > 0 ? series->min : ns_to_ms(MAX_OF(tally->resolution_ns, 2)) / 2;
}

static void write_sparkline(Buf *out, const Tally *tally, const Series *series) {
    static const char *const bars[] = {" ",      "\u2581", "\u2582", "\u2583", "\u2584",
                                       "\u2585", "\u2586", "\u2587", "\u2588"};
    if (series->count < FEWEST_FOR_SPARKLINE || series->min == series->max)
        return;
    uint64_t bins[SPARK_BINS], tallest = 1;
    series_histogram(series, summary_histogram_floor(tally, series), series->max, bins, SPARK_BINS);
    for (size_t i = 0; i < SPARK_BINS; i++)
        tallest = MAX_OF(tallest, bins[i]);
    for (size_t i = 0; i < SPARK_BINS; i++)
        buf_adds(out, bars[(bins[i] * 8 + tallest - 1) / tallest]);
}

typedef struct {
    Grid grid;
    const Tables *tables;
    size_t index, rows; /* the tally, and how many rows it has so far */
    bool with_outcomes, with_sparklines;
} Builder;

/* `series` is NULL for intervals that have no duration. */
static void add_row(Builder *builder, Str outcome, uint64_t count, Series *series) {
    Grid *grid = &builder->grid;
    const Tally *tally = builder->tables->sorted.at[builder->index];
    if (!count)
        return;
    Buf *name = grid_cell(grid);
    if (!builder->rows)
        summary_tally_name(name, builder->tables, builder->index);
    builder->rows++;
    if (builder->with_outcomes)
        grid_text(grid, outcome);
    grid_count(grid, count);
    static const unsigned percents[] = {50, 95, 100};
    for (size_t i = 0; i < COUNT_OF(percents); i++) {
        bool is_max = percents[i] == 100;
        if (!series || series->count < (is_max ? 1 : 2))
            grid_text(grid, STR("-"));
        else
            write_measured(grid_cell(grid),
                           is_max ? series->max : series_percentile(series, percents[i]),
                           tally->resolution_ns);
    }
    Buf *sparkline = builder->with_sparklines ? grid_cell(grid) : NULL;
    if (sparkline && series)
        write_sparkline(sparkline, tally, series);
}

static void add_tally(Builder *builder, Tally *tally) {
    Buf label = {0};
    VEC_EACH (Outcome, outcome, tally->outcomes)
        add_row(builder, tally_has_outcomes(tally) ? outcome->name : STR(""), outcome->count,
                &outcome->durations_ms);
    VEC_EACH (Outcome, outcome, tally->outcomes) {
        label.n = 0;
        if (!str_is(outcome->name, NO_OUTCOME))
            buf_printf(&label, "%.*s ", STR_ARG(outcome->name));
        buf_adds(&label, "(orphan)");
        add_row(builder, buf_str(&label), outcome->orphans, NULL);
    }
    add_row(builder, STR("(open)"), tally->pairings[PAIRING_OPEN], NULL);
    add_row(builder, STR("(restarted)"), tally->pairings[PAIRING_RESTARTED], NULL);
    add_row(builder, STR("(evicted)"), tally->pairings[PAIRING_EVICTED], NULL);
    buf_free(&label);
}

Grid summary_interval_grid(const Report *report, size_t most, bool with_sparklines) {
    const Tables *tables = &report->results->tables;
    Builder builder = {.tables = tables, .with_sparklines = with_sparklines};
    VEC_EACH (Tally *const, tally, tables->sorted)
        if (tally_has_outcomes(*tally) ||
            tally_intervals(*tally) > (*tally)->pairings[PAIRING_PAIRED])
            builder.with_outcomes = true;
    grid_column(&builder.grid, STR("interval"), false);
    if (builder.with_outcomes)
        grid_column(&builder.grid, STR("outcome"), false);
    static const char *const headings[] = {"n", "p50", "p95", "max"};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        grid_column(&builder.grid, str_of(headings[i]), true);
    if (with_sparklines)
        grid_column(&builder.grid, STR(""), false);
    for (; builder.index < tables->sorted.n; builder.index++) {
        builder.rows = 0;
        Tally *tally = tables->sorted.at[builder.index];
        if (grid_rows(&builder.grid) < most)
            add_tally(&builder, tally);
        else if (tally_intervals(tally))
            builder.grid.left_out++;
    }
    return builder.grid;
}

Grid summary_event_grid(const Report *report, size_t most) {
    const Tables *tables = &report->results->tables;
    Grid grid = {0};
    grid_column(&grid, STR("event"), false);
    grid_column(&grid, STR("n"), true);
    for (size_t i = 0; i < tables->sorted.n; i++) {
        if (!tables->sorted.at[i]->events)
            continue;
        if (grid_rows(&grid) == most) {
            grid.left_out++;
            continue;
        }
        summary_tally_name(grid_cell(&grid), tables, i);
        grid_count(&grid, tables->sorted.at[i]->events);
    }
    return grid;
}
