/* A table in columns of text. */
#include "analyzer/base/escape.h"
#include "report/formats/printers.h"
#include "report/wrap.h"

enum { GAP = 2, WIDEST_PADDING = 48, NARROWEST_NAME = 8 };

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
            size_t width = escaped_width(&text, grid_at(grid, row, column));
            if (!screen_width || !column)
                width = MIN_OF(width, (size_t)WIDEST_PADDING);
            layout.widths[column] = MAX_OF(layout.widths[column], width);
        }
    }
    buf_free(&text);
    if (excess_width(&layout) && !grid_at(grid, 0, layout.columns - 1).n)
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
        Str cell = grid_at(grid, row, column);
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
        Str heading = grid_at(layout->grid, 0, column);
        Str cell = grid_at(layout->grid, row, column);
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

void print_text_grid(Buf *out, const Grid *grid, size_t indent, size_t screen_width) {
    Layout layout = lay_out(grid, indent, screen_width);
    if (excess_width(&layout)) {
        for (size_t row = 1; row <= grid_rows(grid); row++)
            write_row_as_list(out, &layout, row);
    } else {
        for (size_t row = 0; row <= grid_rows(grid); row++)
            write_row(out, &layout, row);
    }
    buf_repeat(out, " ", grid->left_out ? indent : 0);
    grid_write_left_out(out, grid);
    buf_adds(out, grid->left_out ? "\n" : "");
}
