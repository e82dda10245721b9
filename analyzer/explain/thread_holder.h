/* Describes a thread that another may be waiting for. */
#pragma once

#include "analyzer/explain/work.h"
#include "analyzer/model/cause.h"

typedef VEC(Holder) HolderList;

/* A thread's samples in the stretches, but for those in which it was idle. */
Profile thread_work(Classifier *classifier, Stretches stretches, const SampledThread *thread);
/* The stretches are the waiter's. `work` is one thread's, and is not empty. */
Holder holder_of(Classifier *classifier, Stretches stretches, const Profile *work,
                 Certainty certainty);
/* Moves the list into the classifier's store. */
Holders holders_keep(Classifier *classifier, HolderList *list);
