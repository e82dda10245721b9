/* Turns an Instruments .trace into exports, by running `xcrun xctrace export`. */
#pragma once

#include "analyzer/base/child.h"
#include "analyzer/pipeline/merge.h"

/* The file in a trace of the host in which `trace` saves a simulator's log. */
#define TRACE_SIMULATOR_LOG "simulator-log.ndjson"

typedef struct {
    const char *path;
    const StrList *wanted; /* schemas to export besides those that spwatch knows */
    unsigned group;        /* for the InputFiles */
    /* Starts the child, and returns when it has ended. False if it did not start. */
    bool (*run)(Child *child, const TextList *argv, ChildPlan plan, const char *doing, Buf *error);
    InputFiles *files;
    Buf error; /* a line or more for each failure; the caller frees it */
} TraceExport;

/* Adds the table of contents and the tables, as temporary files, and that log. After a failure,
 * `files` still has what could be exported. */
void trace_export(TraceExport *plan);
