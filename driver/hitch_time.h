/* How much of a capture went to hitches, whether or not a rule asks. */
#pragma once

#include "analyzer/model/evidence.h"
#include "analyzer/stats/tables.h"

typedef struct {
    bool is_recorded; /* an input has the table, even with no rows */
    uint64_t count;
    double total_ms;
    double span_ms; /* NAN if it is not known */
} HitchTime;

/* Takes finished tables. `span_ns` is --span, or 0. */
HitchTime hitch_time_of(const Evidence *evidence, const Tables *tables, int64_t span_ns);
