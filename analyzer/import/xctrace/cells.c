#include "analyzer/import/xctrace/cells.h"

/* A handle's low bits are the CellKind of the number in the rest, or STORED with an offset. */
enum { TAG_BITS = 3, TAG_MASK = 7, STORED = 7, NAMED_NULL = 1 << TAG_BITS, CACHE_BYTES = 16 << 20 };

typedef struct {
    uint64_t number;
    uint32_t length;
    uint16_t kind, has_number;
} Header;

Cells cells_new(void) {
    return (Cells){.by_id = spill_new(CACHE_BYTES), .texts = spill_new(CACHE_BYTES)};
}

void cells_free(Cells *cells) {
    spill_free(cells->by_id);
    spill_free(cells->texts);
}

Handle cells_add(Cells *cells, Cell cell) {
    if (cell.kind != CELL_TEXT && cell.kind != CELL_STACK && cell.number <= UINT64_MAX >> TAG_BITS)
        return cell.number << TAG_BITS | cell.kind;
    uint64_t offset = cells->text_bytes;
    Header header = {.number = cell.number,
                     .length = (uint32_t)cell.text.n,
                     .kind = (uint16_t)cell.kind,
                     .has_number = cell.has_number};
    spill_write(cells->texts, offset, (Str){(const char *)&header, sizeof header});
    spill_write(cells->texts, offset + sizeof header, cell.text);
    cells->text_bytes += sizeof header + cell.text.n;
    return offset << TAG_BITS | STORED;
}

void cells_name(Cells *cells, uint64_t id, Handle handle) {
    if (!handle)
        handle = NAMED_NULL;
    cells->ids_used = MAX_OF(cells->ids_used, id + 1);
    spill_write(cells->by_id, id * sizeof handle, (Str){(const char *)&handle, sizeof handle});
}

bool cells_find(Cells *cells, uint64_t id, Handle *handle) {
    *handle = spill_word(cells->by_id, id);
    return *handle != 0;
}

Cell cells_get(Cells *cells, Handle handle, Arena *arena) {
    uint64_t rest = handle >> TAG_BITS;
    CellKind tag = (CellKind)(handle & TAG_MASK);
    if ((int)tag != STORED)
        return (Cell){.kind = tag, .has_number = tag != CELL_NULL, .number = rest};
    Header header;
    spill_read(cells->texts, rest, &header, sizeof header);
    Cell cell = {.kind = header.kind, .has_number = header.has_number, .number = header.number};
    if (arena) {
        char *text = arena_alloc(arena, header.length);
        spill_read(cells->texts, rest + sizeof header, text, header.length);
        cell.text = (Str){text, header.length};
    }
    return cell;
}
