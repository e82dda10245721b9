/* What a report from `sample` says of the interval that started it. A report can be large, so
 * neither step touches anything but the reading, and each can run on another thread. */
#pragma once

#include "analyzer/model/evidence.h"
#include "driver/symbols.h"
#include "triggers/actions.h"

/* The first two are one moment, on the log's clock and on the wall's. */
typedef struct {
    int64_t started_ns, started_wall_ns;
    int64_t ran_ns;       /* until it exited, or was told to stop */
    int64_t announced_ns; /* until it said that it samples; 0 if that was not heard */
    int64_t asked_ns;
    bool was_stopped;
} SampleTimes;

typedef struct {
    /* For sample_read. */
    const char *file;
    Classifier classifier; /* only its guide */
    SampleTimes times;

    Evidence evidence;
    Buf error;              /* why it could not be read */
    int64_t from_ns, to_ns; /* the stretch that was sampled, on the log's clock */

    /* For sample_conclude. With no name, the sample is about no interval. One that is open
     * ends where the log does. */
    Occurrence interval;
    bool follows_interval; /* it was to stop at that interval's end */
    uint64_t thread_id;
    const SymbolSource *symbols; /* may be NULL */
    Builds builds;

    ActionResult *action; /* gets the message, the verdict and the cause */
} SampleReading;

/* Both take a SampleReading. */
void sample_read(void *context);
void sample_conclude(void *context);
/* The part of sample_read after the report is in the evidence. */
void sample_find_stretch(SampleReading *reading);
void sample_reading_free(SampleReading *reading);

/* The call tree of a report that was read before; empty if it is gone. */
CallTree sample_read_calls(const char *file, Guide guide, const SymbolSource *symbols);
