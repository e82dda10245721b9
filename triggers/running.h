/* An action between its start and its result. */
#pragma once

#include "analyzer/base/child.h"
#include "driver/analysis.h"
#include "triggers/sample_reading.h"

/* How long records that are on their way are given to arrive. */
#define DRAIN_NS (2 * NS_PER_S)

/* One moment on three clocks. */
typedef struct {
    int64_t monotonic_ns, wall_ns;
    int64_t log_ns; /* as far as the log has been heard, which is behind the others if it lags */
    bool log_has_stopped; /* so `log_ns` has too, but for records that are on their way */
} Now;

typedef struct Running {
    const Rule *rule;
    ActionResult result;
    Child child;
    uint64_t id;
    int64_t started_ns, deadline_ns; /* monotonic */
    SampleTimes times;
    bool reaped;

    /* Only for a sample. */
    Record *interval;
    /* Another rule's interval that opened while it ran, and is what it should explain. */
    Record *stall;
    enum { READING_NONE, READING_DUE, READING_READ, READING_CONCLUDED } stage;
    int64_t resume_log_ns; /* when it stops waiting for its interval; 0 unless it does */
    bool was_aborted;
    bool follows_interval;      /* it is to stop when `interval` ends */
    bool is_last;               /* watching is to end, and waits for it */
    bool has_guests;            /* that read its report, which must therefore stay */
    bool was_covered;           /* another sample, now done with, saw its interval */
    const struct Running *host; /* whose report it waits for, having no process of its own */

    SampleReading reading;
} Running;

typedef VEC(Running *) RunningList;

void running_free(Running *running);
/* The interval that a sample is to explain. */
const Record *running_subject(const Running *running);
/* Signals it, and kills it if it does not end soon. */
void running_interrupt(Running *running);
/* The same, and settles its result. */
void running_stop(Running *running, ActionStatus status, const char *message);
bool interval_has_ended(const Record *record);
/* One that is open has lasted for as long as the log has been heard. */
Occurrence interval_so_far(const Record *interval, Now now);
