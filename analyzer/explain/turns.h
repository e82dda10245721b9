/* Divides a main thread's timed samples into the turns of its run loop. */
#pragma once

#include "analyzer/explain/classifier.h"
#include "analyzer/model/samples.h"

typedef struct {
    bool reaches_loop;
    int64_t first_end_ns; /* of the first turn, or else of the samples */
    ProfileHangs hangs;   /* they count only if it reaches a loop; free their `at` */
} Turns;

Turns turns_of(Classifier *classifier, const SampledThread *main);
