/* How far each capture went on, and so how long an interval that is still open has lasted. */
#pragma once

#include "analyzer/pipeline/clocks.h"
#include "analyzer/pipeline/intake.h"

/* Once the inputs are read: moves the end of each log's capture to where it is known to be. */
void ends_settle(const Intake *intake, const Clocks *clocks);
/* Sets an open interval's `reach`, and gives the moment that it reaches to. */
int64_t ends_reach(const Evidence *evidence, Record *interval);
