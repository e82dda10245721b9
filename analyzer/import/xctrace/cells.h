/* The values of an Instruments export. Each appears once, with an id, and any later row may refer
 * to it, so all are kept: a number in its handle, a text in a Spill. */
#pragma once

#include "analyzer/base/spill.h"

/* 0 is null. */
typedef uint64_t Handle;

typedef enum {
    CELL_NULL,
    CELL_TEXT,
    CELL_INTEGER,
    CELL_NANOSECONDS,
    CELL_BOOLEAN,
    CELL_FRAME, /* its number is a frame's index in the StackStore */
    CELL_STACK  /* a stack's, with a text */
} CellKind;

typedef struct {
    CellKind kind;
    bool has_number; /* a text may have one too: a process has its pid */
    uint64_t number;
    Str text;
} Cell;

typedef struct {
    Spill *by_id, *texts;
    uint64_t text_bytes;
    uint64_t ids_used; /* each document's ids are placed after those of the ones before */
} Cells;

Cells cells_new(void);
void cells_free(Cells *cells);

Handle cells_add(Cells *cells, Cell cell);
void cells_name(Cells *cells, uint64_t id, Handle handle);
/* False if nothing has that id. */
bool cells_find(Cells *cells, uint64_t id, Handle *handle);
/* With a NULL arena, the text is left out. */
Cell cells_get(Cells *cells, Handle handle, Arena *arena);
