/* A report from `sample` or spindump has no intervals, so it is compared by shares. */
#pragma once

#include "analyzer/explain/classifier.h"
#include "driver/results.h"

/* Writes what comparison_add takes for such a run. Shares are of the main thread's busy time. */
void shares_write_json(Buf *out, Classifier *classifier, Stretches stretches,
                       const Results *results);
