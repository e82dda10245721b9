/* One freeze can be told by a trace, the watchdog, a saved report and several lines of the log. A
 * main thread cannot hang twice at once, so this lets one hang through for each freeze. It sees
 * the hangs in time order. */
#pragma once

#include "analyzer/model/evidence.h"

typedef VEC(Record *) Hangs;

typedef struct {
    int32_t pid;
    uint16_t input;
    bool is_watchdogs, is_traced;
    int64_t start_ns, end_ns;
} Freeze;

/* Zeroed but for the first three is ready. */
typedef struct {
    const Evidence *evidence;
    bool may_wait; /* for a better account of the same freeze */
    RecordSink sink;

    Freeze recent[64];
    size_t count;
    Hangs reports, after_reports; /* they wait for the end, where there are saved reports */
    Hangs untimed;                /* they wait for a line that gives their duration */
    Hangs begins;                 /* the watchdog's, of a freeze that is known, wait for the end */
    enum { REPORTS_UNASKED, REPORTS_NONE, REPORTS_SOME } reports_given;
} Freezes;

/* Takes a hang, or the begin or the end of one. */
void freezes_take(Freezes *freezes, Record *hang);
/* Passes on those that still wait. */
void freezes_finish(Freezes *freezes);
void freezes_free(Freezes *freezes);
