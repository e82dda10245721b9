/* Intervals and events, one by one, for other tools. */
#pragma once

#include "report/report.h"

typedef struct Export Export;

/* One format. Each function appends to export->out; `start` and `finish` may be NULL. */
typedef struct {
    void (*start)(Export *export);
    void (*record)(Export *export, Record *record);
    void (*finish)(Export *export);
} RecordWriter;

extern const RecordWriter export_ndjson, export_csv, export_trace;

/* Zeroed but for the first four is ready. Empty `out` whenever you like. */
struct Export {
    const RecordWriter *writer;
    const Evidence *evidence;
    Labels labels;
    Redactor *redactor;

    Buf out, scratch;
    JsonOut trace;
    Map named_pids;
    uint64_t count; /* of records, which the caller keeps: it includes the one being written */
};

static inline void export_free(Export *export) {
    buf_free(&export->out);
    buf_free(&export->scratch);
    map_free(&export->named_pids, NULL);
}
