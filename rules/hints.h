/* What a report says was lost, unpaired, private or unreadable, with the likely cure. */
#pragma once

#include "rules/analysis.h"

/* Adds to analysis->hints; a rule that found the evidence wanting also clears `complete`. */
void hints_add(Analysis *analysis);
/* The likeliest reason why no signpost has come, and its cure. */
void hints_write_silence(Buf *out, const Analysis *analysis);
