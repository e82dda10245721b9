/* The samples of many intervals, for the page. They share their threads, frames and call paths. */
#pragma once

#include "analyzer/base/json_out.h"
#include "analyzer/explain/explain.h"

/* What stands in place of a profile's index. */
enum { SAMPLES_NONE = -1, SAMPLES_LEFT_OUT = -2, SAMPLES_NOT_TAKEN = -3 };

typedef struct {
    Classifier classifier;
    Map threads;
    Places frames; /* by FrameIndex */
    Places calls;  /* by the caller's place plus one, or 0 at the root, above the frame's place */
    Buf profiles;
    int64_t count;
    size_t waiting; /* how many profiles may still come */
    size_t pruned;  /* how many did not fit their share */
    size_t bytes;
    uint64_t samples_read;
} SampleTable;

SampleTable sample_table_new(const Classifier *like, size_t profiles);
void sample_table_free(SampleTable *table);

/* Each gives the profile's index, SAMPLES_NONE, or SAMPLES_LEFT_OUT once the table is full. A
 * profile that exceeds its share of the room loses its lightest calls, but none of its weight. */
int64_t sample_table_add(SampleTable *table, const CauseSamples *samples);
int64_t sample_table_add_interval(SampleTable *table, SampleSource source, int64_t from_ns,
                                  int64_t to_ns);

/* Writes the members that samples.js describes. */
void sample_table_write(JsonOut *json, SampleTable *table);
