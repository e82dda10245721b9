/* All the stack samples that the inputs hold. */
#pragma once

#include "analyzer/model/launch.h"
#include "analyzer/model/samples.h"

/* Zeroed is empty. */
typedef struct {
    StackStore store;
    VEC(SampleSet *) sets;
    size_t timed_count; /* of those that have times */
    Launches launches;  /* in the evidence's arena */
    /* If it names any, a trace keeps only the names of other processes. May be NULL. */
    const StrList *wanted_processes;
} Profiles;

/* Takes over the set. */
static inline void profiles_add(Profiles *profiles, SampleSet *set) {
    VEC_PUSH(profiles->sets, set);
    profiles->timed_count += set->has_times ? 1 : 0;
}

static inline void profiles_free(Profiles *profiles) {
    VEC_EACH (SampleSet *, set, profiles->sets)
        sample_set_free(*set);
    free(profiles->sets.at);
    stack_store_free(&profiles->store);
}

/* Renames the nameless frames of every sample. Do it before anything is explained. */
void profiles_rename(Profiles *profiles, Renamer renamer);
