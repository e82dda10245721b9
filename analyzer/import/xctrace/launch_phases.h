/* Adds up the rows of one run's table of phases into a launch for each process. */
#pragma once

#include "analyzer/model/evidence.h"

typedef struct {
    Process process;
    Str period;
    int64_t start_ns, end_ns; /* from the start of the run */
} PhaseRow;
typedef VEC(PhaseRow) PhaseRows;

/* Whether a `period` is part of a launch, and not a state such as "Foreground - Active". */
bool period_is_of_launch(Str period);

/* Sorts the rows. Their texts must last as long as the evidence. `samples` may be NULL. */
void launches_add_from_phases(Evidence *evidence, PhaseRows rows, int64_t origin_ns,
                              const SampleSet *samples);
