#include "analyzer/model/profiles.h"

static void refresh_stacks(const StackStore *store, Profile *profile) {
    Profile fresh = {0};
    VEC_EACH (Sighting, sighting, profile->sightings) {
        sighting->stack = stack_store_stack_at(store, sighting->stack->index);
        profile_add(&fresh, sighting);
    }
    profile_free(profile);
    *profile = fresh;
}

static void refresh_set(const SampleSet *set) {
    VEC_EACH (MapEntry *const, entry, set->processes.entries) {
        const SampledProcess *process = (*entry)->value;
        VEC_EACH (SampledThread *const, thread, process->threads)
            refresh_stacks(set->store, &(*thread)->untimed);
    }
}

void profiles_rename(Profiles *profiles, Renamer renamer) {
    StackStore *store = &profiles->store;
    size_t count = store->stacks.n;
    for (size_t i = 0; i < count; i++) {
        const Stack *renamed = stack_store_rename(store, store->stacks.at[i], renamer);
        store->stacks.at[i] = renamed;
    }
    VEC_EACH (SampleSet *const, set, profiles->sets)
        refresh_set(*set);
}
