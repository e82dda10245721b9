/* Which intervals enclose the records of each name. Zeroed is empty. */
#pragma once

#include "driver/results.h"

typedef struct {
    const Topic *topic;
    int64_t start_ns, end_ns;
    uint64_t first_line, last_line;
    int32_t pid;
    uint16_t input;
    bool can_enclose;
} Placed;

typedef struct {
    VEC(Placed) records;
} Nesting;

/* Records of `inner` lie directly inside intervals of `outer`. */
typedef struct {
    size_t inner, outer; /* places among the sorted tallies */
} Enclosure;
typedef VEC(Enclosure) Enclosures;

/* An Observer's `record`. It keeps the first million. */
void nesting_add(void *nesting, Record *record);
/* Among the first `names` of the sorted tallies, in their order. Free `at`. */
Enclosures nesting_enclosures(Nesting *nesting, const Results *results, size_t names);
void nesting_free(Nesting *nesting);
