/* The one path by which results leave. A command calls deliver_prepare before it reads any input,
 * and afterwards deliver or deliver_report. Each file is replaced atomically. */
#pragma once

#include "analyzer/base/file.h"
#include "cli/options.h"

enum { FILE_MODE = 0666 };

/* Checks that each -o has a format, can be written, and is nothing that the command reads. */
bool deliver_prepare(const Options *options, StrList inputs, Buf *error);
/* The format of an -o, or for NULL that of standard output. */
const OutputFormat *deliver_format(const Options *options, const char *path);
/* Whether some format that was asked for draws Report's timeline. */
bool deliver_needs_timeline(const Options *options);

/* Writes each -o, then standard output. Gives `status`, or STATUS_ERROR if a write failed. */
int deliver(const Options *options, const OutputSubject *subject, int status);

/* `report` needs its results, actions and timeline. Gives the exit status. If an error kept
 * everything from being read, no report is written. The caller prints `screen` and says `errors`.
 */
int deliver_report(const Options *options, Report report, Buf *screen, Buf *errors);
/* For the report as it is printed to `fd`. */
void deliver_fit_terminal(Report *report, int fd);
