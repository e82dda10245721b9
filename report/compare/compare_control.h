/* Cancels the speed of each run's machine, by an interval that no change affects. */
#pragma once

#include "report/compare/compare.h"

/* Takes chosen runs. Sets their time_scale, so that durations read as on the old side's machine,
 * or sets the obstacle. */
void comparison_apply_control(Comparison *comparison);
