/* Chooses what of a timeline goes in the page: what is pinned, all around the findings, the lanes
 * that findings are in, and then the rest. A series that does not fit keeps its slowest items, and
 * the worst of each stretch of time. */
#pragma once

#include "report/page/axis.h"
#include "report/page/bar_verdicts.h"
#include "report/page/surroundings.h"

typedef struct {
    TimelineItem item;
    uint64_t serial;           /* from 1 */
    size_t pin;                /* the first that points at it, or NO_PIN */
    size_t part;               /* of the axis */
    bool is_near;              /* a finding */
    const BarVerdict *verdict; /* NULL if it has none */
} KeptItem;

typedef struct {
    VEC(KeptItem) kept; /* the most wanted first */
    Ranges whole;
    bool *has_lane; /* by series */
    Axis axis;
} Thinned;

Thinned thinned_of(const Timeline *timeline, const Evidence *evidence, const Pins *pins,
                   const Map *verdicts);
void thinned_free(Thinned *thinned);
