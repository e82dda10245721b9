/* Finds the hangs, and the intervals that never end, that only one side has. They are too rare
 * for a median, so what counts is in how many runs they occur. */
#pragma once

#include "report/compare/compare.h"

/* Takes judged metrics, and adds judged ones of the kind METRIC_FREEZE. */
void comparison_judge_freezes(Comparison *comparison);
