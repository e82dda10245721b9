/* Picks the few frames of a profile that a person would quote. */
#pragma once

#include "analyzer/explain/culprit.h"

/* The culprit and the activity may be NULL. `blame` is the culprit's. The path lives in the store.
 */
CallPath path_of(Classifier *classifier, const Profile *profile, const Function *culprit,
                 const Blame *blame, const Known *activity);
/* The heaviest sighting that has the function or, if that is NULL, the heaviest. NULL if there is
 * none. */
const Sighting *heaviest_with(Classifier *classifier, const Profile *profile,
                              const Function *function);
/* The function at that place of a stack, with its line. */
Suspect suspect_in(Classifier *classifier, const Stack *stack, size_t depth);
