/* Where a trace is recorded to: the user's path, or a temporary folder. */
#pragma once

#include "analyzer/base/buf.h"

typedef struct {
    char *scratch; /* a private folder */
    char *trace_path;
    char *options_path;
} TraceFolder;

/* `keep` is NULL, or a .trace that does not exist yet. Close the folder even if this fails. */
bool trace_folder_open(TraceFolder *folder, const char *keep, Buf *error);
/* Removes all that is temporary, except a trace that is still there. */
void trace_folder_close(TraceFolder *folder);
/* Removes a trace with all that is in it, and follows no links. */
void trace_remove(const char *path);
