/* The loop of `live`: what starts it, what ends it, and the command that it may be wrapped around.
 */
#pragma once

#include "live/plan.h"

typedef struct Live Live;

/* Whoever runs the loop adds its own descriptors before each wait, and acts on them after it. */
typedef struct {
    void (*before_wait)(void *context, Waiting *waiting);
    void (*after_wait)(void *context, const Waiting *ready);
    void *context;
} LiveDriver;

typedef struct {
    uint64_t records, failures, warnings, running, gaps;
    bool has_input; /* some bytes have come */
    bool input_ended;
} LiveCounts;

/* NULL on failure. The plan must outlive it. */
Live *live_new(const LivePlan *plan, Buf *error);
void live_free(Live *live);

/* Returns when the input has ended, and the actions and the command with it. */
void live_run(Live *live, LiveDriver driver);

/* For the driver. */
LiveCounts live_counts(const Live *live);
void live_mark(Live *live);
/* After Ctrl-Z: timers wait for the input to catch up. */
void live_resume(Live *live);
/* Stops the input, and lets running actions finish. */
void live_interrupt(Live *live);
/* Ends the children that spwatch started too. */
void live_abort(Live *live);
/* Aborts, because nothing more can be shown. */
void live_lose_output(Live *live);
/* Finishes the analysis, so only a copy of the process can ask for it and have the loop go on. */
Report live_report(Live *live);

/* After live_run: gives the report and closes the recording. `errors` gets a line for each thing
 * that went wrong. */
Report live_finish(Live *live, Buf *errors);
/* The command's exit status; 0 if there was none. */
int live_program_status(const Live *live);
