/* The lines of the user's source around a culprit's. A capture may name any path, so only a source
 * file that truly lies under the working directory is read. */
#pragma once

#include "analyzer/base/buf.h"

/* Zeroed is ready. */
typedef struct {
    bool is_listed;
    TextList paths; /* of the checkout's source files; empty if there are too many to list */
} SourceFiles;
void source_files_free(SourceFiles *files);

/* The file's name, and "> 40 | try data.write(to: url)", with two lines on each side; none if they
 * cannot be shown. `sample` gives a file's base name only, which counts if just one file of the
 * checkout has it. Free them. */
TextList source_code_around(SourceFiles *files, Str file, uint64_t line);
