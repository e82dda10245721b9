/* A view of a diagnosis, as `stacks` and a sample's line show it: its classes, its culprit and its
 * heaviest stack. It owns its texts, so it outlives the samples. */
#pragma once

#include "analyzer/explain/explain.h"

#define INCONCLUSIVE "inconclusive"

typedef struct {
    Str name;
    ThreadKind thread;
    Amount amount;
    double share; /* of the own thread's weight; NAN if that has no samples */
} ClassTotal;

typedef struct {
    Arena arena;
    VEC(ClassTotal) classes;
    Amount main, idle;        /* of the own thread */
    CauseThread thread;       /* where the cause is */
    bool is_main;             /* the own thread is the main one */
    const ClassTotal *winner; /* NULL if it is inconclusive */
    Str reason;
    Str landmark; /* the frame that best shows where the winner was; may be empty */
    uint64_t landmark_samples;
    const Cause *cause; /* NULL if there is none */
    Blame blame;
    Amount blamed; /* the samples that the blame is drawn from, and its shares are of */
    Str blocked_by;
    StrList heaviest; /* the busiest path from the root; in the winner, if there is one */
    uint64_t heaviest_samples;
    bool is_complete;
} StackOverview;

/* `profile` has every sample of the stretches that were explained. */
StackOverview *overview_of(Classifier *classifier, const Diagnosis *diagnosis,
                           const Profile *profile, bool is_complete);
/* Accepts NULL. */
void overview_free(StackOverview *overview);
/* Withdraws the winner and the blame. */
void overview_withdraw(StackOverview *overview, const char *reason);

static inline Str overview_name(const StackOverview *overview) {
    return overview->winner ? overview->winner->name : STR(INCONCLUSIVE);
}
