/* Turns the rows of one run's profile tables into timed samples. It sees each row twice: first to
 * learn each table's period and which table has the most of each thread, then in time order. */
#pragma once

#include "analyzer/model/samples.h"

typedef struct {
    size_t table;    /* any number that tells its table from the others */
    int64_t time_ns; /* from the start of the run */
    uint64_t weight;
    Process process;
    uint64_t thread_id;
    Str thread_title;
    const Stack *stack;
    bool is_blocked, is_in_cycles;
} SampleRow;

typedef struct Sampling Sampling;

/* If `wanted` names a process of the run, the samples of the others are dropped. It may be NULL. */
Sampling *sampling_new(StackStore *store, const StrList *wanted);
void sampling_free(Sampling *sampling);

void sampling_survey(Sampling *sampling, const SampleRow *row);
/* After the survey. `origin_ns` is the run's start on the merged time line. */
void sampling_settle(Sampling *sampling, int64_t origin_ns);
void sampling_add(Sampling *sampling, const SampleRow *row);
/* Hands over the run, which covers the time from its first sample to its last. */
SampleSet *sampling_finish(Sampling *sampling);
