/* Reads several files to their ends as one stream, always taking the earliest record next. */
#pragma once

#include "analyzer/import/reader.h"
#include "analyzer/pipeline/clocks.h"
#include "analyzer/pipeline/intake.h"

/* Logs are read side by side, so each holds a descriptor. */
enum { MOST_INPUTS = 20000, MOST_LOGS = 200 };

typedef struct {
    char *name;
    int fd;           /* -1 for a regular file, which is opened by its name only while it is read */
    unsigned group;   /* exports with the same number are of one recording */
    const Zone *zone; /* of its stamps that name none */
    KnownEnd known_end;
    bool is_recorded;
} InputFile;
typedef VEC(InputFile) InputFiles;

/* Closes the files too. */
void input_files_free(InputFiles *files);

/* `tell` may be NULL. */
typedef struct {
    void (*tell)(void *context, uint64_t bytes_read);
    void *context;
} Progress;

typedef struct Merge Merge;

/* Opens every file, loads those that are read whole, and reads on until the clocks are joined.
 * Inputs borrow from it until merge_free. */
Merge *merge_new(const InputFiles *files, Clocks *clocks, Intake *intake, Progress progress);
/* The earliest record that is left, with its reference; NULL at the end. */
Record *merge_next(Merge *merge);
void merge_free(Merge *merge);
