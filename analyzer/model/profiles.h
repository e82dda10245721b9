/* All the stack samples that the inputs hold. */
#pragma once

#include "analyzer/base/stamp.h"
#include "analyzer/model/samples.h"

/* Zeroed is empty. */
typedef struct {
    StackStore store;
    VEC(SampleSet *) runs; /* from exports */

    /* From reports of `sample` and spindump. */
    Profile reported;
    Stamp report_start; /* the last one's Date/Time, or STAMP_NONE */
} Profiles;

static inline void profiles_free(Profiles *profiles) {
    VEC_EACH (SampleSet *, run, profiles->runs)
        sample_set_free(*run);
    free(profiles->runs.at);
    profile_free(&profiles->reported);
    stack_store_free(&profiles->store);
}
