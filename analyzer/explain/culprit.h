/* Finds the app function that a set of samples is to be blamed on. */
#pragma once

#include "analyzer/explain/classifier.h"
#include "analyzer/model/cause.h"

/* Of the app functions that are on the stack for at least half of the profile, the one nearest the
 * leaf; or NULL. */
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
ClassShare class_heaviest(Classifier *classifier, const Profile *profile,
                          bool tries_builtin_on_any_thread);
/* The built-in classes are tried on any thread. */
ClassShare class_with_half(Classifier *classifier, const Profile *profile);
/* A class and a function can each have half of the time, and share little of it. False if either is
 * NULL. */
bool class_is_mostly_outside(Classifier *classifier, const Profile *profile,
                             const StackClass *class, const Function *function);

/* A function at the line of `frame`, which is one of its own or NULL. */
Suspect suspect_at(const Function *function, const Frame *frame);

static inline double share_of(uint64_t weight, uint64_t whole_weight) {
    return weight < whole_weight ? (double)weight / (double)whole_weight : 1;
}
