/* What the threads of a process did in some stretches of time. */
#pragma once

#include "analyzer/explain/classifier.h"
#include "analyzer/model/samples.h"

/* An interval, or a part of one, in a process's samples. */
typedef struct {
    const SampledProcess *process;
    const SampledThread *own; /* where it began; NULL if that was never sampled */
    bool is_main;             /* that is the main thread */
    bool is_whole_set;        /* there is no interval, and the next two are not used */
    int64_t from_ns, to_ns;
} Stretch;
typedef VEC(Stretch) Stretches;

/* With no own thread, it is taken to be the main one's. */
Stretch stretch_of(const SampledProcess *process, const SampledThread *own, int64_t from_ns,
                   int64_t to_ns);
Stretch stretch_of_whole_set(const SampledProcess *process);

typedef struct {
    Profile own, idle; /* of the own threads: at work, and with nothing to do */
    Profile others;    /* of the other threads at work, after work_add_others */

    int64_t length_ns;
    int64_t covered_ns; /* how much of that lies in the samples' window */
    int64_t overrun_ns; /* what samples with no times cover beyond it */
    int64_t own_ns, idle_ns;
    int64_t others_ns; /* for how long at least one of them worked */
    int64_t period_ns;
    bool is_main, is_whole_set, has_times, is_in_cycles;
} Work;

/* Other threads are many and seldom needed, so they are a step of their own. */
Work work_of_own_threads(Classifier *classifier, Stretches stretches);
void work_add_others(Work *work, Classifier *classifier, Stretches stretches);
void work_free(Work *work);

/* Adds every sample of every thread. */
void stretches_add_samples(Stretches stretches, Profile *profile);
