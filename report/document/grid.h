/* A table of plain texts, which escapes and lays them out for each format. Zeroed is empty. */
#pragma once

#include "analyzer/base/buf.h"

enum { GRID_COLUMNS = 24 };

typedef struct {
    size_t width;
    bool numeric[GRID_COLUMNS];
    VEC(Buf) cells;  /* row by row, the heading first */
    size_t left_out; /* rows that did not fit */
} Grid;

/* Columns past the limit are ignored. */
void grid_column(Grid *grid, Str heading, bool numeric);
/* The next cell, to write plain text into; valid until the next call. */
Buf *grid_cell(Grid *grid);
void grid_text(Grid *grid, Str text);
void grid_count(Grid *grid, uint64_t count);
static inline size_t grid_rows(const Grid *grid) {
    return grid->width ? grid->cells.n / grid->width - 1 : 0;
}
void grid_free(Grid *grid);

/* Each writes nothing for a grid with no rows. To fit a terminal of `screen_width` columns (0:
 * any), a table loses a last column that has no heading, then gives long names a line of their own,
 * and at last becomes a list. */
void grid_write_text(Buf *out, const Grid *grid, size_t indent, size_t screen_width);
void grid_write_markdown(Buf *out, const Grid *grid);
void grid_write_html(Buf *out, const Grid *grid);
