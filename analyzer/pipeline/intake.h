/* Decides which drafts become records: by slice, scope, process and predicate. It counts them all.
 */
#pragma once

#include "analyzer/expr/bind.h"
#include "analyzer/import/generic/mapping.h"
#include "analyzer/model/importer.h"
#include "analyzer/pipeline/hang_scope.h"
#include "analyzer/pipeline/repeats.h"

typedef struct {
    bool has_start, has_end;
    int64_t start_ns, end_ns; /* compared with the records' own stamps */
} Slice;

typedef struct {
    Slice slice;
    StrList processes; /* names or pids; none allows any */
    const Expr *predicate;
    Needs needs; /* the predicate's */
} Filter;

typedef struct {
    const ImportSettings *import;
    const Mappings *mappings;
    const Filter *filter;
    int64_t reorder_ns;
    bool never_waits;             /* for the record that joins two clocks */
    bool keeps_all_outside_slice; /* and not only the begins and ends */
    Evidence *evidence;
    Topics *topics; /* NULL to count the drafts, and keep none */
    RecordSink sink;
    /* May be NULL. Is given `owner` once all samples are loaded, before any record. */
    void (*loaded)(void *owner);
    void *owner;
} PipelinePlan;

/* Zeroed but for the plan is ready for intake_start. */
typedef struct {
    PipelinePlan plan;
    Repeats repeats;
    HangScope hang_scope;
    FieldList hang_fields;
} Intake;

/* `late` takes over the records that were held back, and are let in after all. */
void intake_start(Intake *intake, Order *late);
/* Once the exports are loaded, and before any of their records. */
void intake_note_exports(Intake *intake);
/* The record to keep, or NULL. `draft->record.input` says where it is from. One that lies outside
 * the slice is kept, and marked, if it may begin or end an interval that reaches into it. */
Record *intake_take(Intake *intake, Draft *draft);
void intake_finish(Intake *intake);
void intake_free(Intake *intake);
