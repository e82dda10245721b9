/* The stalls that a trace's samples show by themselves: hangs, and launches. */
#pragma once

#include "analyzer/explain/classifier.h"
#include "analyzer/model/evidence.h"

/* Call it once the frames have their names, and before any record is drawn. It gives each set its
 * hangs, and completes the launches. `processes` has the names or pids asked for, or none. */
void profile_stalls_find(Classifier *classifier, Evidence *evidence, const StrList *processes);
