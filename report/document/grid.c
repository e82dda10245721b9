#include "report/document/grid.h"

#include "analyzer/base/number.h"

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

Str grid_at(const Grid *grid, size_t row, size_t column) {
    return buf_str(&grid->cells.at[row * grid->width + column]);
}

void grid_write_left_out(Buf *out, const Grid *grid) {
    if (!grid->left_out)
        return;
    buf_adds(out, "... ");
    write_count(out, grid->left_out);
    buf_adds(out, " more");
}

void grid_free(Grid *grid) {
    VEC_EACH (Buf, cell, grid->cells)
        buf_free(cell);
    free(grid->cells.at);
    free(grid->pins.at);
}
