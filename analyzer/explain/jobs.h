/* Splits what all threads did in an interval into jobs, for when its own thread does not settle it.
 */
#pragma once

#include "analyzer/explain/culprit.h"
#include "analyzer/explain/work.h"

/* What one thread, or the whole dispatch pool, did under one function. */
typedef struct {
    CauseThread thread;
    const Function *function; /* NULL for what no function has enough of */
    Profile profile;
    size_t order;
} Job;
typedef VEC(Job) Jobs;

/* Those of at least `least_weight`, the largest first. The work must have its others. */
Jobs jobs_of(Classifier *classifier, const Work *work, uint64_t least_weight);
void jobs_free(Jobs *jobs);
