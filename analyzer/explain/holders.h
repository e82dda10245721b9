/* Finds who a waiting thread waits for. The first of these that applies gives the answer: the
 * kernel's word, the only other thread that shares its code, the thread itself, a full pool, and
 * last the threads that might be. */
#pragma once

#include "analyzer/explain/work.h"
#include "analyzer/model/cause.h"

/* `waiter` has the own thread's samples that the cause is drawn from. The culprit may be NULL. Sets
 * the cause's `waits_for` and `is_deadlock`. */
void holders_find(Cause *cause, Classifier *classifier, Stretches stretches, const Profile *waiter,
                  const Function *culprit);
