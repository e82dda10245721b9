/* What the rows of Instruments' tables mean. */
#pragma once

#include "analyzer/import/xctrace/cells.h"
#include "analyzer/import/xctrace/sampling.h"
#include "analyzer/model/record.h"

typedef enum {
    TABLE_SIGNPOSTS,
    TABLE_EVENTS,
    TABLE_INTERVALS,
    TABLE_HITCHES,
    TABLE_HANGS,
    TABLE_SWIFTUI,
    TABLE_LOG,
    TABLE_PROFILE,
    TABLE_OTHER
} TableKind;

typedef enum {
    COLUMN_TIME,
    COLUMN_DURATION,
    COLUMN_PROCESS,
    COLUMN_THREAD,
    COLUMN_NAME,
    COLUMN_SUBSYSTEM,
    COLUMN_CATEGORY,
    COLUMN_MESSAGE,
    COLUMN_END_MESSAGE,
    COLUMN_ID,
    COLUMN_EDGE,
    COLUMN_SCOPE,
    COLUMN_LEVEL,
    COLUMN_NARRATIVE,
    COLUMN_STATE,
    COLUMN_WEIGHT,
    COLUMN_STACK,
    COLUMN_COUNT
} Column;

typedef struct {
    TableKind kind;
    Str name; /* of its records; empty where each row has its own */
    size_t width;
    Str *keys;                /* a field's key for each column; empty for those left out */
    int places[COLUMN_COUNT]; /* -1 where it has no such column */
} TraceTable;

/* Whether spwatch makes more of this schema than plain records. */
bool trace_schema_is_known(Str schema);
/* Whether one of Instruments' own tables gives its records that name. */
bool trace_table_is_named(Str name);
TraceTable trace_table_new(Arena *arena, Str schema, const StrList *columns);

static inline bool trace_table_has_signposts(const TraceTable *table) {
    return table->kind == TABLE_SIGNPOSTS || table->kind == TABLE_EVENTS ||
           table->kind == TABLE_INTERVALS;
}
/* Rows of one moment are read from the lowest rank on, so that of two that say the same thing, the
 * fuller one comes first. */
int trace_table_rank(const TraceTable *table);
static inline Handle trace_table_cell(const TraceTable *table, const Handle *row, Column column) {
    return table->places[column] < 0 ? 0 : row[table->places[column]];
}

/* A row's start and end from the start of its run; the end is -1 if it never finished.
 * Returns what the row lacks, or NULL. */
const char *trace_row_extent(const TraceTable *table, Cells *cells, const Handle *row,
                             int64_t *start_ns, int64_t *end_ns);
/* Fills a draft that is already stamped with the row's start. Returns what the row lacks, or NULL.
 */
const char *trace_row_fill(const TraceTable *table, Cells *cells, const Handle *row,
                           FieldList *fields, Draft *draft);

/* Fills in all but `table` from a profile's row. Its texts go in the arena. Returns what the row
 * lacks, or NULL. */
const char *trace_row_sample(const TraceTable *table, Cells *cells, const Handle *handles,
                             StackStore *stacks, Arena *arena, SampleRow *sample);
