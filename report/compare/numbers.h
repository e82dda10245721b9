/* The values that the runs of one side gave. */
#pragma once

#include <math.h>

#include "analyzer/base/number.h"
#include "analyzer/base/table.h"

typedef VEC(double) Numbers;

static inline int numbers_rising(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

static inline void numbers_sort(Numbers *numbers) {
    VEC_SORT(*numbers, numbers_rising);
}

/* NAN of none. */
static inline double median_of_sorted(const double *sorted, size_t count) {
    return count ? (sorted[(count - 1) / 2] + sorted[count / 2]) / 2 : NAN;
}
