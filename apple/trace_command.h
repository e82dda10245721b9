/* The command lines of `xcrun xctrace record`, and what its words and statuses mean. */
#pragma once

#include "analyzer/base/buf.h"

typedef struct {
    const char *path;          /* of the .trace */
    const char *template_name; /* NULL for the Time Profiler */
    const char *process;       /* attached to, unless one of the next two is set */
    const char *launch;
    bool records_host; /* every process of this Mac, which includes those of its simulators */
    const char *device, *simulator;
    const char *options_path; /* for --recording-options, or NULL */
    StrList subsystems;       /* whose category DynamicTracing is to be recorded */
    int64_t limit_ns;         /* 0 for none */
} TraceRequest;

enum { XCTRACE_ENDED_LAUNCHED_PROGRAM = 54, XCTRACE_BAD_OPTIONS = 57 };

TextList trace_command_record(const TraceRequest *request);
TextList trace_command_show_options(const TraceRequest *request);
/* From what --show-recording-options printed, writes all of those options, since xctrace refuses a
 * part of them; or nothing, if it printed none. Says whether it could turn on waiting threads. */
bool trace_options_write(Str shown, const StrList *subsystems, Buf *options);

/* What xctrace prints. "Starting recording with..." comes earlier, and also when it never starts.
 */
#define XCTRACE_HAS_BEGUN "Ctrl-C to stop the recording"
#define XCTRACE_HAS_REACHED_LIMIT "Reached specified time limit"
#define XCTRACE_HAS_SAVED "Output file saved as"
/* Reads all that it has printed so far. */
bool trace_output_is_saving(Str output);
/* The first line that says that the recording went wrong, although a trace may have been saved;
 * or nothing. */
Str trace_output_failure(Str output);

/* What to do about a failure, or NULL if it is none that is known. */
const char *trace_cure(int status, Str output);
extern const char trace_cure_for_no_xcode[];
const char *trace_cure_for_no_start(const TraceRequest *request);
/* What may go wrong with this request although xctrace succeeds, or NULL. */
const char *trace_caution(const TraceRequest *request);
