/* A report has no time order, so whatever in it is large enough to fill half of an interval's
 * sampled part might be the cause. One is named only if nothing else might. An overrun is sampled
 * time that lies outside the interval. */
#pragma once

#include "analyzer/explain/work.h"
#include "analyzer/model/cause.h"

/* Less of an interval than this is as good as none. */
#define LEAST_SAMPLED_MS 10.0
#define ONLY_IDLE                                                                                  \
    "its thread was idle for most of the part that was sampled, and nothing else ran for half of " \
    "it"

typedef struct {
    Classifier *classifier;
    const Work *work;
    bool needs_proof; /* nothing is presumed */
    Buf *why_not;
} Overrun;

/* Narrows `blamed`, the samples of the cause's threads, to the work that lay in the interval, and
 * says whether that is only presumed. False, with the candidates, if it cannot be told. */
bool overrun_check(const Overrun *overrun, Cause *cause, Profile *blamed);
/* For an interval that turns out to have ended so much sooner. False if the cause then falls. */
bool overrun_take_off(Cause *cause, double overrun_ms);
