/* Turns an Instruments .trace into exports, by running `xcrun xctrace export`. */
#pragma once

#include <sys/types.h>

#include "analyzer/pipeline/merge.h"

typedef struct {
    const char *path;
    const StrList *wanted; /* schemas to export besides those that spwatch knows */
    unsigned group;        /* for the InputFiles */
    /* Told of each child as it starts, with what it does; and with 0 and NULL when it has ended. */
    void (*on_child)(pid_t pid, const char *doing);
} TraceExport;

/* Adds the table of contents and the tables, as temporary files. After a failure, `files` still has
 * what could be exported. */
bool trace_export(const TraceExport *plan, InputFiles *files, Buf *error);
