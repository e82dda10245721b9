/* Turns an Instruments .trace into exports, by running `xcrun xctrace export`. */
#pragma once

#include "analyzer/base/child.h"
#include "analyzer/pipeline/merge.h"

typedef struct {
    const char *path;
    const StrList *wanted; /* schemas to export besides those that spwatch knows */
    unsigned group;        /* for the InputFiles */
    /* Starts the child, and returns when it has ended. False if it did not start. */
    bool (*run)(Child *child, const TextList *argv, ChildPlan plan, const char *doing, Buf *error);
    InputFiles *files;
    Buf error; /* a line or more for each failure; the caller frees it */
} TraceExport;

/* Adds the table of contents and the tables, as temporary files. After a failure, `files` still has
 * what could be exported. */
void trace_export(TraceExport *plan);
