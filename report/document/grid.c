#include "report/document/grid.h"

#include "analyzer/base/escape.h"
#include "analyzer/base/number.h"
#include "report/wrap.h"

enum { GAP = 2, WIDEST_PADDING = 48, NARROWEST_NAME = 8 };

Buf *grid_cell(Grid *grid) {
    VEC_PUSH(grid->cells, (Buf){0});
    return &grid->cells.at[grid->cells.n - 1];
}

void grid_text(Grid *grid, Str text) {
    buf_add(grid_cell(grid), text);
}

void grid_count(Grid *grid, uint64_t count) {
    write_count(grid_cell(grid), count);
}

void grid_column(Grid *grid, Str heading, bool numeric) {
    if (grid->width == GRID_COLUMNS)
        return;
    grid->numeric[grid->width++] = numeric;
    grid_text(grid, heading);
}

void grid_free(Grid *grid) {
    VEC_EACH (Buf, cell, grid->cells)
        buf_free(cell);
    free(grid->cells.at);
}

static Str cell_at(const Grid *grid, size_t row, size_t column) {
    return buf_str(&grid->cells.at[row * grid->width + column]);
}

static void write_left_out(Buf *out, const Grid *grid, const char *before, const char *after) {
    if (!grid->left_out)
        return;
    buf_printf(out, "%s... ", before);
    write_count(out, grid->left_out);
    buf_printf(out, " more%s", after);
}

static size_t escaped_width(Buf *scratch, Str text) {
    scratch->n = 0;
    escape_terminal(scratch, text);
    return utf8_width(buf_str(scratch));
}

typedef struct {
    const Grid *grid;
    size_t widths[GRID_COLUMNS];
    size_t columns; /* that are shown */
    size_t indent, screen_width;
} Layout;

static size_t total_width(const Layout *layout) {
    size_t total = layout->indent + GAP * (layout->columns - 1);
    for (size_t column = 0; column < layout->columns; column++)
        total += layout->widths[column];
    return total;
}

static size_t excess_width(const Layout *layout) {
    size_t total = total_width(layout);
    return layout->screen_width && total > layout->screen_width ? total - layout->screen_width : 0;
}

static Layout lay_out(const Grid *grid, size_t indent, size_t screen_width) {
    Layout layout = {
        .grid = grid, .columns = grid->width, .indent = indent, .screen_width = screen_width};
    Buf text = {0};
    for (size_t column = 0; column < grid->width; column++) {
        for (size_t row = 0; row <= grid_rows(grid); row++) {
            size_t width = escaped_width(&text, cell_at(grid, row, column));
            if (!screen_width || !column)
                width = MIN_OF(width, (size_t)WIDEST_PADDING);
            layout.widths[column] = MAX_OF(layout.widths[column], width);
        }
    }
    buf_free(&text);
    if (excess_width(&layout) && !cell_at(grid, 0, layout.columns - 1).n)
        layout.columns--;
    if (layout.widths[0] >= excess_width(&layout) + NARROWEST_NAME)
        layout.widths[0] -= excess_width(&layout);
    return layout;
}

static void write_row(Buf *out, const Layout *layout, size_t row) {
    const Grid *grid = layout->grid;
    Buf text = {0};
    buf_repeat(out, " ", layout->indent);
    for (size_t column = 0; column < layout->columns; column++) {
        Str cell = cell_at(grid, row, column);
        size_t width = escaped_width(&text, cell);
        if (layout->screen_width && width > layout->widths[column]) {
            wrap_add(out, cell, layout->indent, layout->screen_width);
            wrap_new_line(out, layout->indent + layout->widths[column] + GAP);
            continue;
        }
        size_t padding = layout->widths[column] - MIN_OF(width, layout->widths[column]);
        buf_repeat(out, " ", grid->numeric[column] ? padding : 0);
        buf_add(out, buf_str(&text));
        buf_repeat(out, " ", GAP + (grid->numeric[column] ? 0 : padding));
    }
    wrap_new_line(out, 0);
    buf_free(&text);
}

/* "lane Done, n 4, p95 12 ms" */
static void write_row_as_list(Buf *out, const Layout *layout, size_t row) {
    Buf text = {0};
    for (size_t column = 0; column < layout->columns; column++) {
        Str heading = cell_at(layout->grid, 0, column);
        Str cell = cell_at(layout->grid, row, column);
        if (!cell.n)
            continue;
        buf_separate(&text, ", ");
        buf_printf(&text, "%.*s%s", STR_ARG(heading), heading.n ? " " : "");
        buf_add(&text, cell);
    }
    buf_repeat(out, " ", layout->indent);
    wrap_add(out, buf_str(&text), layout->indent + GAP, layout->screen_width);
    wrap_new_line(out, 0);
    buf_free(&text);
}

void grid_write_text(Buf *out, const Grid *grid, size_t indent, size_t screen_width) {
    if (!grid_rows(grid))
        return;
    Layout layout = lay_out(grid, indent, screen_width);
    if (excess_width(&layout)) {
        for (size_t row = 1; row <= grid_rows(grid); row++)
            write_row_as_list(out, &layout, row);
    } else {
        for (size_t row = 0; row <= grid_rows(grid); row++)
            write_row(out, &layout, row);
    }
    buf_repeat(out, " ", grid->left_out ? indent : 0);
    write_left_out(out, grid, "", "\n");
}

void grid_write_markdown(Buf *out, const Grid *grid) {
    if (!grid_rows(grid))
        return;
    for (size_t row = 0; row <= grid_rows(grid); row++) {
        for (size_t column = 0; column < grid->width; column++) {
            buf_adds(out, column ? " | " : "| ");
            escape_markdown(out, cell_at(grid, row, column));
        }
        buf_adds(out, " |\n");
        for (size_t column = 0; !row && column < grid->width; column++)
            buf_adds(out, grid->numeric[column] ? "|--:" : "|---");
        if (!row)
            buf_adds(out, "|\n");
    }
    write_left_out(out, grid, "\n", "\n");
    buf_addc(out, '\n');
}

void grid_write_html(Buf *out, const Grid *grid) {
    if (!grid_rows(grid))
        return;
    buf_adds(out, "<div class=\"scroll\"><table>\n");
    for (size_t row = 0; row <= grid_rows(grid); row++) {
        buf_adds(out, "<tr>");
        for (size_t column = 0; column < grid->width; column++) {
            buf_printf(out, "<%s%s>", row ? "td" : "th",
                       grid->numeric[column] ? " class=\"number\"" : "");
            escape_xml(out, cell_at(grid, row, column));
            buf_adds(out, row ? "</td>" : "</th>");
        }
        buf_adds(out, "</tr>\n");
    }
    buf_adds(out, "</table></div>\n");
    write_left_out(out, grid, "<p class=\"faint\">", "</p>\n");
}
