/* From the bytes of `live` to alerts, actions and a report. Each byte is parsed once, and each
 * draft goes to two analyses. `alerts` uses it the moment it arrives, and runs timers through
 * silence. `verdicts` is the analysis that `report` would make, which no clock but the log's ever
 * moves; so the two commands cannot disagree. */
#pragma once

#include "live/exits.h"
#include "live/input.h"
#include "live/narrator.h"
#include "live/replay.h"
#include "live/steady.h"

typedef struct {
    const LivePlan *plan;
    LiveInput input;
    ImportContext import_context;
    Reader *reader;
    Replay *replay; /* may be NULL */
    bool is_winding_down, ended;

    Analysis *alerts, *verdicts;
    Input *alerts_input, *verdicts_input;
    Timeline *timeline;
    Triggers triggers;
    Recorder recorder;
    Narrator narrator;

    /* The log's clock: its latest stamp, and when that arrived. */
    Steady steady;
    bool has_clock;
    int64_t latest_ns, arrived_ns;
    int64_t read_ns;    /* when any bytes last did; 0 until then */
    int64_t record_ns;  /* the same for bytes with a record, unlike those that `log` ends with */
    int64_t settled_ns; /* when having no more bytes counts as silence */
    bool has_new_record;
    bool has_stopped;   /* silence no longer says that an interval goes on */
    int64_t stopped_ns; /* since when, on the log's clock */
    int64_t due_ns;     /* on the log's clock: when the alerts next have work to do */

    int64_t age_ns;         /* of the latest stamp when it arrived; 0 unless it was fresh */
    int64_t capture_end_ns; /* when watching ended, on the monotonic clock; 0 until then */
    Exits exits;

    VEC(OwnEvent) open_samplings; /* their begins, on the clock of the log as it was written */
    uint64_t marks;
    int32_t heard_pid; /* of a record in scope; 0 until there is one */
    bool has_heard_several;
    char *sample_folder;
} Watch;

/* Free it even if this fails. */
bool watch_open(Watch *watch, const LivePlan *plan, Buf *error);
void watch_free(Watch *watch);

Now watch_now(const Watch *watch);
void watch_wait_for(const Watch *watch, Waiting *waiting);
/* Reads what has arrived, or else runs the timers; then sees to actions and the recording. */
void watch_step(Watch *watch, const Waiting *ready);
/* Says that what was to be watched is over, although more of its records may arrive. */
void watch_end_capture(Watch *watch);
/* Ends the capture, and stops once the running samples have no more need of the log. */
void watch_wind_down(Watch *watch);
/* Lets what is on its way arrive until `until_ns`, and then ends the input. */
void watch_stop(Watch *watch, int64_t until_ns);
/* After the process was stopped: what writes its input may need time to catch up. */
void watch_resume(Watch *watch);
void watch_mark(Watch *watch);
/* Finishes the verdicts, so only a copy of the process can ask for it and have the loop go on. */
Report watch_report(Watch *watch);
