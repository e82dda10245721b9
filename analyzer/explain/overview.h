/* Where a profile's time went: its classes, its culprit and its heaviest stack. A verdict owns its
 * texts, so it outlives the profile. */
#pragma once

#include "analyzer/explain/classifier.h"
#include "analyzer/model/cause.h"

#define INCONCLUSIVE "inconclusive"

typedef struct {
    Str name;
    ThreadKind thread;
    Amount amount;
    double share; /* of the main thread's weight; NAN if there is no main thread */
} ClassTotal;

typedef struct {
    Arena arena;
    VEC(ClassTotal) classes;
    Amount main, idle;
    const ClassTotal *winner; /* NULL if it is inconclusive */
    Str reason;
    Str landmark; /* the frame that best shows where the winner was; may be empty */
    uint64_t landmark_samples;
    Blame blame;
    Amount blamed; /* the samples that the blame is drawn from, and its shares are of */
    Str blocked_by;
    StrList heaviest; /* the busiest path from the root; in the winner, if there is one */
    uint64_t heaviest_samples;
    bool is_complete;
} StackOverview;

StackOverview *overview_find(Classifier *classifier, const Profile *profile, bool is_complete);
/* Accepts NULL. */
void overview_free(StackOverview *overview);
/* Withdraws the winner and the blame. Empties `reason`. */
void overview_doubt(StackOverview *overview, Buf *reason);
/* The same, and makes that class the winner, if there is one of that name. */
void overview_overrule(StackOverview *overview, Str class_name, Buf *reason);

static inline Str overview_name(const StackOverview *overview) {
    return overview->winner ? overview->winner->name : STR(INCONCLUSIVE);
}
