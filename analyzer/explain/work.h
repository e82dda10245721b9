/* What the threads of a process did in some stretches of time. */
#pragma once

#include "analyzer/explain/doing.h"
#include "analyzer/model/samples.h"

/* An interval, or a part of one, in a process's samples. */
typedef struct {
    const SampledProcess *process;
    const SampledThread *own; /* where it began; NULL if that was never sampled */
    bool is_main;             /* that is the main thread */
    bool is_whole_set;        /* there is no interval, and the next two are not used */
    int64_t from_ns, to_ns;
    bool is_async;    /* its thread went on to other things, so it has no privilege */
    bool needs_proof; /* work that may have run outside it is never presumed to be its cause */
} Stretch;
typedef VEC(Stretch) Stretches;

/* With no own thread, it is taken to be the main one's. */
Stretch stretch_of(const SampledProcess *process, const SampledThread *own, int64_t from_ns,
                   int64_t to_ns);
Stretch stretch_of_whole_set(const SampledProcess *process);
/* The same, but a report with no main thread is about the thread that says most. */
Stretch stretch_of_report(Classifier *classifier, const SampledProcess *process);
/* Whether a signpost interval's stretch is asynchronous. */
bool stretch_is_async(Classifier *classifier, const Stretch *stretch, bool ends_on_other_thread);
/* Of all the samples of its own thread. */
uint64_t stretch_own_weight(const Stretch *stretch);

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
    bool is_async; /* all of the stretches are */
    bool has_others;
} Work;

/* Other threads are many and seldom needed, so they are a step of their own. It is taken once. */
Work work_of_own_threads(Classifier *classifier, Stretches stretches);
void work_add_others(Work *work, Classifier *classifier, Stretches stretches);
void work_free(Work *work);

/* Adds every sample of every thread. */
void stretches_add_samples(Stretches stretches, Profile *profile);
