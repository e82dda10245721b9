/* The causes of all intervals, with those that share a name, thread, class and function together.
 */
#pragma once

#include "analyzer/explain/join.h"
#include "analyzer/model/occurrence.h"

enum { MOST_OCCURRENCES = 20 };

typedef struct {
    uint64_t count;
    int64_t total_ns;
    bool has_open; /* an interval that had not ended */
    Occurrence worst;
    VEC(Occurrence) longest; /* the longest first */
    Cause cause;             /* whole after causes_finish */
    Grounds grounds;         /* of all its intervals, if they have timed samples */
    size_t order;
} CauseGroup;
typedef VEC(CauseGroup) CauseGroups;

/* Zeroed but for the join is empty. */
typedef struct {
    Join join;
    CauseGroups groups; /* after causes_finish, the largest total first */
    Map places;

    Arena arena;
    Map sampled;        /* SampledCause by interval */
    bool has_withdrawn; /* one of those, since its interval turned out to have ended sooner */
} Causes;

/* Takes a closed interval. It is explained and counted, if timed samples give it a cause. */
void causes_add(Causes *causes, Record *record);
/* Takes a copy of what `sample` found, before or after its interval closes. */
void causes_add_sampled(Causes *causes, const SampledCause *sampled);
/* What `sample` found for the interval of that name and stamp, or NULL. */
const Cause *causes_find_sampled(const Causes *causes, Str name, Stamp stamp);

void causes_finish(Causes *causes);
void causes_free(Causes *causes);
