/* Turns the elements of an export's backtraces into shared stacks. A binary, a source, a frame and
 * a backtrace each become a cell, which later elements may refer to. */
#pragma once

#include "analyzer/import/xctrace/cells.h"
#include "analyzer/model/stack.h"

typedef enum {
    PIECE_NONE,
    PIECE_BACKTRACE, /* tagged or not */
    PIECE_ADDRESSES,
    PIECE_FRAME,
    PIECE_BINARY,
    PIECE_SOURCE,
    PIECE_PATH
} BacktracePiece;

/* Zeroed but for the first two is ready. */
typedef struct {
    StackStore *store;
    Cells *cells;

    /* Of the backtrace that is open. */
    bool is_open, has_addresses;
    FrameList frames; /* leaf first */
    Cell inner;       /* the backtrace inside a tagged one */

    /* Of the frame that is open. */
    Arena texts;
    Str name;
    uint64_t address; /* 0 if it gives none */
    Cell binary, source;
} Backtraces;

void backtraces_free(Backtraces *backtraces);

/* PIECE_NONE for an element that these functions have no use for. */
BacktracePiece backtraces_piece(const Backtraces *backtraces, const char *tag);
/* For an element that is no reference: its start, and at its end the cell that it stands for in
 * place of `plain`. */
void backtraces_open(Backtraces *backtraces, BacktracePiece piece, const char **attributes);
Cell backtraces_close(Backtraces *backtraces, BacktracePiece piece, Cell plain);
/* Adds a piece, or a reference to one, to the piece that holds it. Returns what is wrong, or NULL.
 */
const char *backtraces_use(Backtraces *backtraces, BacktracePiece piece, Handle handle);
