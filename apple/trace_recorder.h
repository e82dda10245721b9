/* Runs `xctrace record` until it has saved a trace, and starts it afresh in another way where one
 * is known to fail. It never blocks: call trace_recorder_step until the phase is TRACE_ENDED. */
#pragma once

#include "analyzer/base/child.h"
#include "apple/trace_command.h"

typedef enum {
    TRACE_ASKING, /* for the recording options */
    TRACE_STARTING,
    TRACE_RECORDING,
    TRACE_SAVING,
    TRACE_ENDED
} TracePhase;

typedef struct {
    /* For the caller to set. */
    TraceRequest request;
    int64_t start_limit_ns; /* how long a simulator may take; anything else gets six times that */
    void (*on_note)(const char *text);
    void (*on_command)(const TextList *argv);

    TracePhase phase;
    int64_t phase_start_ns;
    bool has_begun, has_reached_limit;
    Buf error; /* once it has ended: empty if there is a trace */

    Child child;
    bool is_cancelled; /* stopped before it was seen to begin */
    bool lacks_waits;  /* xctrace did not offer waiting threads */
} TraceRecorder;

void trace_recorder_start(TraceRecorder *recorder);
void trace_recorder_step(TraceRecorder *recorder);
/* Has xctrace stop and save. One that is saving already is not disturbed. */
void trace_recorder_stop(TraceRecorder *recorder);
/* An xctrace that has recorded something is left to save it. */
void trace_recorder_free(TraceRecorder *recorder);
