/* Decides what each metric's difference amounts to. */
#pragma once

#include "report/compare/compare.h"

/* After the last run: gathers the metrics and judges them, or sets the obstacle. */
void comparison_judge(Comparison *comparison);
/* How many metrics were judged so; none if there is an obstacle. */
size_t comparison_count(const Comparison *comparison, Change change);
/* How many changes are neither a regression nor an improvement. */
size_t comparison_count_changes(const Comparison *comparison);
extern const char *const change_names[];
/* All but the regressions. */
size_t comparison_count_other_changes(const Comparison *comparison);
const char *comparison_verdict(const Comparison *comparison);
/* NAN for a verdict. */
double metric_relative_change(const Metric *metric);
