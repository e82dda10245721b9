/* Finds the samples that belong to an interval: its own, or those between its begin and its end. */
#pragma once

#include "analyzer/explain/work.h"
#include "analyzer/model/evidence.h"

/* Zeroed but for the first three is ready. */
typedef struct {
    Classifier *classifier;
    const Evidence *evidence;
    const StrList *processes; /* those that the user named */

    VEC(const SampledProcess *)
    apps; /* of each set, where it has just one; found at the first hitch */
    bool hitch_lacks_app;
} StretchFinder;

void stretch_finder_free(StretchFinder *finder);
/* False if no samples cover any of it. */
bool stretch_find(StretchFinder *finder, Record *interval, Stretch *stretch);
