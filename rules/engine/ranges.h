/* A set of stretches of time, kept sorted and apart. Zeroed is empty; release it with free(at). */
#pragma once

#include "analyzer/base/mem.h"

typedef struct {
    int64_t from_ns, to_ns;
} Range;
typedef VEC(Range) Ranges;

void ranges_add(Ranges *ranges, int64_t from_ns, int64_t to_ns);
void ranges_remove(Ranges *ranges, int64_t from_ns, int64_t to_ns);
/* A new set of what both have. */
Ranges ranges_shared(const Ranges *a, const Ranges *b);
int64_t ranges_total_ns(const Ranges *ranges);
