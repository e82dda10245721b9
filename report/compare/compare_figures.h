#pragma once

#include "report/compare/compare.h"

/* As HTML: a flame graph of each thing that grew, then the distributions of both sides. */
void comparison_write_figures(Buf *out, const Comparison *comparison);
