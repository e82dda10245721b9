/* Writes a finished analysis everywhere that it was asked for, and decides the exit status. */
#pragma once

#include "cli/options.h"

/* Checks that each -o has a known extension and can be written. */
bool deliver_prepare(const Options *options, Buf *error);
bool deliver_wants_html(const Options *options);

/* `report` needs its analysis, actions and timeline. With `had_error` the status is 2, and a report
 * is printed only if something was read. */
int deliver_report(const Options *options, Report report, bool had_error);
/* For the report as it is printed to `fd`. */
void deliver_fit_terminal(Report *report, int fd);

/* For the commands whose formats are their own. `extensions` and `formats` run side by side;
 * *index is that of -o's extension, and --format's for a NULL path. */
bool deliver_format_index(const Options *options, const char *path, const char *const *extensions,
                          size_t *index, Buf *error);
/* Writes each -o, then standard output, in the format that deliver_format_index gives. */
int deliver_formats(const Options *options, const char *const *extensions,
                    void (*write)(Buf *out, size_t index, const void *subject), const void *subject,
                    int status);
