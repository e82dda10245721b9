/* Reads the elements of an Instruments export: its table of contents, its schemas, and its rows,
 * whose cells it resolves to handles. */
#pragma once

#include "analyzer/import/xctrace/cells.h"
#include "analyzer/import/xctrace/xml_stream.h"
#include "analyzer/model/stack.h"

enum { MOST_RUNS = 256, MOST_COLUMNS = 256 };
/* The name given to a track's detail, such as Leaks, which has no schema. */
#define TRACK_DETAIL "track-detail"

/* One run, as the table of contents gives it. */
typedef struct {
    bool listed;
    Stamp start;       /* STAMP_NONE if it is not given */
    int64_t length_ns; /* 0 if it is not given */
    int64_t window_ns; /* how much of its end a windowed recording keeps; else 0 */
    bool has_target_exited;
    StrList schemas;
} TraceRun;

typedef struct {
    /* The rows that follow are of this table. The names live in the reader's arena. */
    void (*table)(void *context, unsigned run, Str schema, const StrList *columns);
    void (*row)(void *context, const Handle *cells, uint64_t line);
    void *context;
    Cells *cells;
    StackStore *stacks;
    TraceRun *runs; /* MOST_RUNS of them, by number */
    Arena *arena;
} ExportSink;

typedef struct ExportReader ExportReader;

ExportReader *export_reader_new(Input *input, ExportSink sink);
void export_reader_free(ExportReader *reader);
XmlStream *export_reader_stream(ExportReader *reader);
