/* A table of plain texts. Zeroed is empty. */
#pragma once

#include "analyzer/base/buf.h"

enum { GRID_COLUMNS = 24 };

typedef struct {
    size_t width;
    bool numeric[GRID_COLUMNS];
    VEC(Buf) cells;   /* row by row, the heading first */
    VEC(size_t) pins; /* by row, what it selects on the page, plus one; 0 or absent for nothing */
    size_t left_out;  /* rows that did not fit */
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
/* Row 0 is the heading. */
Str grid_at(const Grid *grid, size_t row, size_t column);
/* "... 12 more"; nothing if no row was left out. */
void grid_write_left_out(Buf *out, const Grid *grid);
void grid_free(Grid *grid);
