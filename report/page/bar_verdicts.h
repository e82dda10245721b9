/* The worst verdict of each record that did not pass, whether or not the report keeps its row. */
#pragma once

#include "driver/results.h"
#include "report/timeline.h"

typedef struct {
    int severity;
    size_t rule;     /* the place of the first that gave it, among the results */
    size_t findings; /* how many rows warn of the record or fail it */
} BarVerdict;

/* Release it with map_free(&verdicts, free). */
Map bar_verdicts_of(const Results *results);

/* NULL if no rule marked it. */
const BarVerdict *bar_verdicts_find(const Map *verdicts, const Topic *topic,
                                    const TimelineItem *item);
/* Whether a record of the topic that has no verdict here may yet have failed. */
bool bar_verdicts_are_partial(const Results *results, const Topic *topic);
