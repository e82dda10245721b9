/* Tells what happens in `live`, to its output and in the recording. */
#pragma once

#include "live/plan.h"

/* Zeroed but for the first two is ready. */
typedef struct {
    const LivePlan *plan;
    Recorder *recorder;

    VEC(struct TimerAlert {
        const Rule *rule;
        Record *interval;
    })
    timer_alerts; /* whose intervals are still open */
    uint64_t failures, warnings;
    bool told_suppressed, told_options, told_miss;
    Buf text;
} Narrator;

void narrator_free(Narrator *narrator);

void narrate_alert(Narrator *narrator, const Alert *alert);
/* Tells of an interval that an action or an alert was about, and withdraws an alert that it
 * refutes. */
void narrate_closed(Narrator *narrator, Record *interval);
void narrate_started(Narrator *narrator, const ActionResult *action);
void narrate_finished(Narrator *narrator, const ActionResult *action);
/* Only a recording hears of it. */
void narrate_exit(Narrator *narrator, int32_t pid, int64_t time_ns);
void narrate_own_event(Narrator *narrator, OwnEvent event);

void narrate_note(Narrator *narrator, const char *format, ...) PRINTF_LIKE(2);
