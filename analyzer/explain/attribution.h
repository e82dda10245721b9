/* What a `sample` report says of one interval. A report has no time order, so whatever in it is
 * large enough to fill half of the interval's sampled part might be the cause, and one is named
 * only if nothing else might. */
#pragma once

#include "analyzer/explain/classifier.h"
#include "analyzer/model/cause.h"

/* Less of an interval than this is as good as none. */
#define LEAST_SAMPLED_MS 10.0

typedef struct {
    double window_ms;   /* how long sampling went on */
    double sampled_ms;  /* how much of that was inside the interval */
    double interval_ms; /* the whole interval */
    uint64_t thread_id; /* where it began; 0 if that is not known */
} Overlap;

/* An overrun is sampled time that lies outside the interval. */
static inline bool overrun_is_slight(double overrun_ms, double sampled_ms) {
    return overrun_ms <= sampled_ms / 10;
}
/* Whether half of the sampled part is that work's, even if all of the overrun is too. */
static inline bool work_is_certain(double work_ms, double overrun_ms, double sampled_ms) {
    return work_ms - overrun_ms >= sampled_ms / 2;
}

/* False if it names no cause; it then says why, with the candidates. The cause borrows from the
 * classifier's store and classes. */
bool attribute_interval(Classifier *classifier, const Profile *profile, Overlap overlap,
                        Cause *cause, Buf *why_not);
