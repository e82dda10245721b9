/* The loop of `live`: what starts it, what ends it, and the command that it may be wrapped around.
 */
#pragma once

#include "live/watch.h"

typedef struct {
    Watch watch;
    Child program;
    int64_t program_ns; /* when to start it, or to stop reading after it */
    bool is_program_waiting, has_seen_banner;
    bool was_interrupted, is_aborting;
    bool has_ended_program; /* because the output failed, so its status says nothing */
    bool has_stopped_early;
    ProblemKind early_stop; /* why */
    int64_t silence_ns;     /* when to say why nothing comes */
} Live;

/* Free it even if this fails. The plan must outlive it. */
bool live_open(Live *live, const LivePlan *plan, Buf *error);
void live_free(Live *live);

/* Wait and step until the input has ended, and the actions and the command with it. */
bool live_goes_on(const Live *live);
void live_wait(const Live *live, Waiting *waiting);
void live_step(Live *live, const Waiting *ready);

/* Lets running actions finish, and stops the input once no sample needs it. */
void live_interrupt(Live *live);
/* Ends the children that spwatch started too. */
void live_abort(Live *live);
/* Aborts, because nothing more can be shown. */
void live_lose_output(Live *live);

/* After the last step: gives the report and closes the recording. `errors` gets a line for each
 * thing that went wrong. */
Report live_finish(Live *live, Buf *errors);
/* The command's exit status; 0 if there was none. */
int live_program_status(const Live *live);
