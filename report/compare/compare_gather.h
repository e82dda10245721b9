/* The numbers that each run gives. */
#pragma once

#include "report/compare/compare.h"

/* Takes chosen runs. */
void comparison_gather(Comparison *comparison);
