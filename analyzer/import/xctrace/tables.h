/* What the rows of Instruments' tables mean. */
#pragma once

#include "analyzer/import/xctrace/cells.h"
#include "analyzer/import/xctrace/sampling.h"
#include "analyzer/model/record.h"

/* In the order of trace_table_rank. */
typedef enum {
    TABLE_SIGNPOSTS,
    TABLE_EVENTS,
    TABLE_INTERVALS,
    TABLE_HITCHES,
    TABLE_HANGS,
    TABLE_SWIFTUI,
    TABLE_LOG,
    TABLE_PROFILE,
    TABLE_PHASES,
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
    COLUMN_PERIOD,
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
static inline int trace_table_rank(const TraceTable *table) {
    return MIN_OF((int)table->kind, TABLE_PROFILE);
}

typedef struct {
    const TraceTable *table;
    Cells *cells;
    const Handle *handles; /* one for each column */
    FieldList *fields;     /* has room for its texts */
} TraceRow;
static inline Handle trace_row_handle(const TraceRow *row, Column column) {
    int place = row->table->places[column];
    return place < 0 ? 0 : row->handles[place];
}

/* A row's start and end from the start of its run; the end is -1 if it never finished.
 * Returns what the row lacks, or NULL. */
const char *trace_row_extent(const TraceRow *row, int64_t *start_ns, int64_t *end_ns);
/* Fills a draft that is already stamped with the row's start. Returns what the row lacks, or NULL.
 */
const char *trace_row_fill(const TraceRow *row, Draft *draft);

/* The name of the phase of a launch that a row is; empty for any other row. */
Str trace_row_launch_phase(const TraceRow *row);

/* Fills in a sample from a profile's row. Returns what the row lacks, or NULL. */
const char *trace_row_sample(const TraceRow *row, StackStore *stacks, SampleRow *sample);
