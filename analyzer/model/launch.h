/* An app's launch, as a trace saw it. */
#pragma once

#include "analyzer/model/profile.h"

/* Of the records that give its phases. */
#define LAUNCH_PHASE "life-cycle-period"

typedef struct {
    Str name;
    int64_t duration_ns; /* that its rows cover */
    int64_t end_ns;      /* of the last */
} LaunchPhase;

/* It lives in the evidence's arena. */
typedef struct {
    Process process;
    const struct SampleSet *samples; /* of its run; may be NULL */
    int64_t start_ns, end_ns;
    int64_t before_main_ns;    /* 0 if it is not known */
    VEC(LaunchPhase) phases;   /* in the order in which they first came */
    bool is_hang;              /* a hang that was found in the profile is all of it */
    const struct Cause *cause; /* may be NULL */
} Launch;

typedef VEC(Launch *) Launches;
