/* The one path by which results leave. A command calls deliver_prepare before it reads any input,
 * and afterwards deliver, deliver_report or a DeliveryStream. Each file is replaced atomically. */
#pragma once

#include "analyzer/base/file.h"
#include "cli/options.h"

/* Checks that each -o has a format, can be written, and is nothing that the command reads. */
bool deliver_prepare(const Options *options, Buf *error);
/* The same, for a command whose inputs are not its operands as they stand. */
bool deliver_prepare_for(const Options *options, StrList inputs, Buf *error);
/* Whether some format that was asked for draws Report's timeline. */
bool deliver_needs_timeline(const Options *options);

/* Writes each -o, then standard output. Gives `status`, or STATUS_ERROR if a write failed. */
int deliver(const Options *options, const OutputSubject *subject, int status);

/* `report` needs its results, actions and timeline. Gives the exit status. If an error kept
 * everything from being read, no report is written. */
int deliver_report(const Options *options, Report report);
/* The same, but leaves it to the caller to print `screen` and say `errors`. */
int deliver_report_files(const Options *options, Report report, Buf *screen, Buf *errors);
/* For the report as it is printed to `fd`. */
void deliver_fit_terminal(Report *report, int fd);

/* Records are too many to hold, so they go piece by piece to one place: -o, or standard output. */
typedef struct {
    const OutputFormat *format;
    const char *path; /* NULL for standard output */
    Replacement file;
    Buf error; /* of the first write that failed */
} DeliveryStream;

/* Finish it if it started. */
bool deliver_stream_start(DeliveryStream *stream, const Options *options, Buf *error);
void deliver_stream_write(DeliveryStream *stream, Str bytes);
/* Without `keep`, or after a failed write, the file stays as it was. Gives `status`, or
 * STATUS_ERROR if a write failed. */
int deliver_stream_finish(DeliveryStream *stream, bool keep, int status);
