/* Finds the app function that a set of samples is to be blamed on. */
#pragma once

#include "analyzer/explain/doing.h"
#include "analyzer/model/cause.h"

/* Of the app functions that are on the stack for at least half of the profile, the one nearest the
 * leaf. Failing that, such a library function; or NULL. */
const Function *culprit_find(Classifier *classifier, const Profile *profile);
/* The same, with another bar than half. */
const Function *culprit_with_at_least(Classifier *classifier, const Profile *profile,
                                      uint64_t least_weight);
/* The culprit's line and call or, if it is NULL, the functions that were most often nearest the
 * leaf. Shares are of `whole_weight`. */
Blame culprit_blame(Classifier *classifier, const Profile *profile, const Function *culprit,
                    uint64_t whole_weight);

typedef struct {
    const StackClass *class; /* NULL if there is none */
    uint64_t weight;
} ClassShare;
/* The built-in classes are tried only on the main thread. */
ClassShare class_heaviest(Classifier *classifier, const Profile *profile);
/* They are tried on any thread. The culprit may be NULL. */
ClassShare class_with_half(Classifier *classifier, const Profile *profile, const Function *culprit);
/* Each gives NULL if none has half of the profile. */
const Known *activity_with_half(Classifier *classifier, const Profile *profile,
                                const Function *culprit);
const Known *wait_with_half(Classifier *classifier, const Profile *profile);
/* A class and a function can each have half of the time, and share little of it. False if either is
 * NULL. */
bool class_is_mostly_outside(Classifier *classifier, const Profile *profile,
                             const StackClass *class, const Function *function);

/* The depth of the nearest other function of the app's above `depth`; the stack's own if there is
 * none. */
size_t caller_of(Classifier *classifier, const Stack *stack, size_t depth);
/* The depths of the library function that a frame called, and of the system function under that.
 * Each is the stack's own depth if there is none. */
typedef struct {
    size_t library, system;
} Callees;
Callees callees_of(Classifier *classifier, const Stack *stack, size_t depth);

/* A function at the line of `frame`, which is one of its own or NULL. */
Suspect suspect_at(const Function *function, const Frame *frame);

static inline double share_of(uint64_t weight, uint64_t whole_weight) {
    return weight < whole_weight ? (double)weight / (double)whole_weight : 1;
}
