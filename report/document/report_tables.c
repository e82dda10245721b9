/* A report's tables of intervals and events, and its rules' values. */
#include "report/document/report_parts.h"

enum { SPARK_BINS = 8, FEWEST_FOR_SPARKLINE = 5, MOST_NAMES = 300 };

static void write_sparkline(Buf *out, const Tally *tally, const Series *series) {
    static const char *const bars[] = {" ",      "\u2581", "\u2582", "\u2583", "\u2584",
                                       "\u2585", "\u2586", "\u2587", "\u2588"};
    if (series->count < FEWEST_FOR_SPARKLINE || series->min == series->max)
        return;
    uint64_t bins[SPARK_BINS], tallest = 1;
    series_histogram(series, histogram_floor(tally, series), series->max, bins, SPARK_BINS);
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
} IntervalTable;

/* `series` is NULL for intervals that have no duration. */
static void add_row(IntervalTable *table, Str outcome, uint64_t count, Series *series) {
    Grid *grid = &table->grid;
    const Tally *tally = table->tables->sorted.at[table->index];
    if (!count)
        return;
    Buf *name = grid_cell(grid);
    if (!table->rows)
        tally_write_name(name, table->tables, table->index);
    table->rows++;
    if (table->with_outcomes)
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
    Buf *sparkline = table->with_sparklines ? grid_cell(grid) : NULL;
    if (sparkline && series)
        write_sparkline(sparkline, tally, series);
}

static void add_tally(IntervalTable *table, Tally *tally) {
    Buf label = {0};
    VEC_EACH (Outcome, outcome, tally->outcomes) {
        label.n = 0;
        if (tally_has_outcomes(tally))
            write_tagged(&label, TEXT_WORD, outcome->name);
        add_row(table, buf_str(&label), outcome->count, &outcome->durations_ms);
    }
    VEC_EACH (Outcome, outcome, tally->outcomes) {
        label.n = 0;
        if (!str_is(outcome->name, NO_OUTCOME))
            write_tagged(&label, TEXT_WORD, outcome->name);
        buf_separate(&label, " ");
        buf_adds(&label, "(orphan)");
        add_row(table, buf_str(&label), outcome->orphans, NULL);
    }
    add_row(table, STR("(open)"), tally->pairings[PAIRING_OPEN], NULL);
    add_row(table, STR("(restarted)"), tally->pairings[PAIRING_RESTARTED], NULL);
    add_row(table, STR("(evicted)"), tally->pairings[PAIRING_EVICTED], NULL);
    buf_free(&label);
}

static Grid interval_grid(const Tables *tables, bool with_sparklines) {
    IntervalTable table = {.tables = tables, .with_sparklines = with_sparklines};
    VEC_EACH (Tally *const, tally, tables->sorted)
        if (tally_has_outcomes(*tally) ||
            tally_intervals(*tally) > (*tally)->pairings[PAIRING_PAIRED])
            table.with_outcomes = true;
    grid_column(&table.grid, STR("interval"), false);
    if (table.with_outcomes)
        grid_column(&table.grid, STR("outcome"), false);
    static const char *const headings[] = {"n", "p50", "p95", "max"};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        grid_column(&table.grid, str_of(headings[i]), true);
    if (with_sparklines)
        grid_column(&table.grid, STR(""), false);
    for (; table.index < tables->sorted.n; table.index++) {
        table.rows = 0;
        Tally *tally = tables->sorted.at[table.index];
        if (grid_rows(&table.grid) < MOST_NAMES)
            add_tally(&table, tally);
        else if (tally_intervals(tally))
            table.grid.left_out++;
    }
    return table.grid;
}

static Grid event_grid(const Tables *tables) {
    Grid grid = {0};
    grid_column(&grid, STR("event"), false);
    grid_column(&grid, STR("n"), true);
    for (size_t i = 0; i < tables->sorted.n; i++) {
        if (!tables->sorted.at[i]->events || topic_is_profile(tables->sorted.at[i]->topic))
            continue;
        if (grid_rows(&grid) == MOST_NAMES) {
            grid.left_out++;
            continue;
        }
        tally_write_name(grid_cell(&grid), tables, i);
        grid_count(&grid, tables->sorted.at[i]->events);
    }
    return grid;
}

/* Histograms take the place of sparklines where there are figures. */
void report_add_tallies(ReportBuilder *builder) {
    Document *document = builder->document;
    const Tables *tables = &builder->report->results->tables;
    bool has_figures = document->room.has_figures;
    document_start_section(document, "Intervals and events");
    document_add_table(document, interval_grid(tables, !has_figures));
    Buf html = {0};
    if (has_figures)
        figure_write_tallies(&html, tables, builder->has_timeline ? &builder->pins : NULL);
    document_add_text(document, ENTRY_FIGURE, NULL, &html);
    document_add_table(document, event_grid(tables));
}

/* Whether a rule has values worth showing, whatever its verdict. */
static bool has_values(const RuleResult *result) {
    if (!result->rule->grouped ||
        (result->verdict == VERDICT_UNKNOWN && rule_has_per(result->rule)))
        return false;
    VEC_EACH (Row *const, row, result->rows)
        for (size_t i = 0; i < result->rule->show.n; i++)
            if (value_is_known((*row)->values[i]))
                return true;
    return false;
}

static void write_values(Buf *out, const Row *row) {
    for (size_t i = 0; i < row->rule->show.n; i++) {
        const Named *label = &row->rule->show.at[i];
        buf_printf(out, "%s%.*s ", i ? ", " : "", STR_ARG(label->name));
        value_write_readable(out, row->values[i], label->expr->time_power == 1);
    }
}

static void add_values(Grid *grid, NamedList names, const Value *values, size_t *room) {
    for (size_t i = 0; i < names.n && *room; i++) {
        *room -= 1;
        if (value_is_known(values[i]) || values[i].is_lower_bound)
            value_write_readable(grid_cell(grid), values[i], names.at[i].expr->time_power == 1);
        else
            grid_text(grid, STR("-"));
    }
}

static Grid rule_grid(const RuleResult *result, size_t most, Pins *pins) {
    const Rule *rule = result->rule;
    Grid grid = {0};
    RowList rows = rows_worst_first(result);
    rows.n = MIN_OF(rows.n, most);
    VEC_SORT(rows, rows_in_order);
    if (rule_has_per(rule))
        grid_column(&grid, rule->per.n ? rule->per : STR("window"), false);
    if (rule_judges(rule))
        grid_column(&grid, STR("verdict"), false);
    size_t fixed = grid.width;
    VEC_EACH (const Named, key, rule->by)
        grid_column(&grid, key->name, false);
    for (size_t i = 0; i < rule->show.n; i++)
        grid_column(&grid, rule->show.at[i].name, !isnan(result->largest[i]));
    VEC_EACH (const Row *, row, rows) {
        size_t room = grid.width - fixed;
        if (rule_has_per(rule))
            stamp_write_clock(grid_cell(&grid), (*row)->stamp);
        if (rule_judges(rule))
            grid_text(&grid, str_of(verdict_names[(*row)->verdict]));
        add_values(&grid, rule->by, (*row)->keys, &room);
        add_values(&grid, rule->show, (*row)->values, &room);
        if (pins && (*row)->stamp.kind != STAMP_NONE)
            *VEC_SLOT(grid.pins, grid_rows(&grid)) = pins_add_row(pins, *row) + 1;
    }
    grid.left_out = result_row_count(result) - rows.n;
    free(rows.at);
    return grid;
}

/* The others have one row of values. */
static bool has_table(const RuleResult *result) {
    return has_values(result) && (result->rule->by.n || rule_has_per(result->rule));
}

static void add_rule(ReportBuilder *builder, const RuleResult *result, size_t check) {
    Document *document = builder->document;
    Entry entry = {.kind = has_table(result) ? ENTRY_TABLE : ENTRY_VALUES,
                   .verdict = result->verdict,
                   .label = str_of(verdict_names[result->verdict]),
                   .name = result->rule->id,
                   .check = check};
    Buf text = {0};
    if (has_table(result))
        entry.grid =
            rule_grid(result, document->room.lines, builder->has_timeline ? &builder->pins : NULL);
    else if (has_values(result))
        write_values(&text, result->rows.at[0]);
    entry.text = document_keep(document, &text);
    document_add(document, entry);
}

/* A page has room for the verdict of a rule that has no values. */
void report_add_rule_values(ReportBuilder *builder) {
    Document *document = builder->document;
    const RuleResults *rules = &builder->report->results->by_rule;
    document_start_section(document, "Rules");
    for (size_t i = 0; i < rules->n; i++)
        if (!has_table(rules->at[i]) && (has_values(rules->at[i]) || document->room.has_figures))
            add_rule(builder, rules->at[i], i + 1);
    for (size_t i = 0; i < rules->n; i++)
        if (has_table(rules->at[i]))
            add_rule(builder, rules->at[i], i + 1);
}
