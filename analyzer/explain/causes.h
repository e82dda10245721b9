/* The causes of all intervals, with those that share a name, thread, class and function together.
 */
#pragma once

#include "analyzer/explain/explain.h"
#include "analyzer/explain/intervals.h"
#include "analyzer/explain/name_profiles.h"
#include "analyzer/model/occurrence.h"

enum { MOST_OCCURRENCES = 1000 };

typedef struct {
    uint64_t count;
    int64_t total_ns;
    bool has_open; /* an interval that had not ended */
    Occurrence worst;
    VEC(Occurrence) longest; /* the longest first */
    Map app_versions;        /* of its reports; each entry's number counts them */
    Map processes;           /* by name; empty for those that `live` sampled */
    Cause cause;
    CauseSamples samples; /* of all its intervals; empty for those that `live` sampled */
    size_t order;
} CauseGroup;
typedef VEC(CauseGroup) CauseGroups;

/* Zeroed is empty. */
typedef struct {
    CauseGroups groups;
    Map places;
} CauseTally;

/* For the cause that `live` found, whose samples are gone. */
void cause_tally_add_sampled(CauseTally *tally, const SampledCause *sampled);
void cause_tally_free(CauseTally *tally);
/* The largest total first. */
void cause_groups_sort(CauseGroups *groups);

/* Zeroed but for the first two is empty. */
typedef struct {
    Classifier classifier;
    StretchFinder finder;
    CauseTally tally; /* its causes are whole, and sorted, after causes_finish */
    NameProfiles by_name;
    uint64_t idle_reports; /* of stacks, with no cause */
} Causes;

/* Takes a closed interval. If samples cover it, it gets its explanation, and its cause is counted.
 */
void causes_add(Causes *causes, Record *interval);
void causes_finish(Causes *causes);
void causes_free(Causes *causes);
