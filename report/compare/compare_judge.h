/* Decides what each metric's difference amounts to. */
#pragma once

#include "report/compare/compare.h"

/* After the last run: gathers the metrics and judges them, or sets the obstacle. */
void comparison_judge(Comparison *comparison);
extern const char *const change_names[];

/* What its metrics amount to: a regression, an improvement, another change, or the same. */
Change subject_change(const Comparison *comparison, Compared subject);
/* Whether it gives status 1. */
bool subject_fails(const Comparison *comparison, Compared subject);
/* How many intervals, tests and rules amount to that; none if there is an obstacle. */
size_t comparison_count(const Comparison *comparison, Change change);
/* The status before --fail-on never. */
Status comparison_status(const Comparison *comparison);
const char *comparison_verdict(const Comparison *comparison);
/* NAN for a verdict. */
double metric_relative_change(const Metric *metric);
