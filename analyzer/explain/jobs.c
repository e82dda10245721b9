#include "analyzer/explain/jobs.h"

/* The largest function that has enough, until none has; then what is left. It empties the profile.
 */
static void add_jobs(Jobs *jobs, Classifier *classifier, Profile *profile, CauseThread thread,
                     uint64_t least_weight) {
    while (profile->total.weight >= least_weight) {
        uint64_t half = (profile->total.weight + 1) / 2;
        const Function *function =
            culprit_with_at_least(classifier, profile, MAX_OF(half, least_weight));
        if (!function && half > least_weight)
            function = culprit_with_at_least(classifier, profile, least_weight);
        Job job = {.thread = thread,
                   .function = function,
                   .profile = profile_take_out(profile, function),
                   .order = jobs->n};
        VEC_PUSH(*jobs, job);
    }
    profile_free(profile);
}

static int largest_first(const void *left, const void *right) {
    const Job *a = left, *b = right;
    uint64_t a_weight = a->profile.total.weight, b_weight = b->profile.total.weight;
    return a_weight != b_weight ? COMPARE(b_weight, a_weight) : COMPARE(a->order, b->order);
}

static bool is_in_pool(Classifier *classifier, const Sighting *sighting) {
    return classifier_stack(classifier, sighting->stack)->is_in_pool;
}

Jobs jobs_of(Classifier *classifier, const Work *work, uint64_t least_weight) {
    enum { OWN, POOL };
    VEC(Profile) by_thread = {0};
    Places places = {0};
    (void)VEC_SLOT(by_thread, POOL);
    VEC_EACH (const Sighting, sighting, work->others.sightings) {
        size_t place = POOL;
        if (!is_in_pool(classifier, sighting))
            place += 1 + places_put(&places, hash_mix((uintptr_t)sighting->thread, 0));
        profile_add(VEC_SLOT(by_thread, place), sighting);
    }
    /* A task moves among the pool's threads, and the one that it began on is just one of them. */
    VEC_EACH (const Sighting, sighting, work->own.sightings) {
        bool is_pooled =
            work->is_async && by_thread.at[POOL].total.weight && is_in_pool(classifier, sighting);
        profile_add(&by_thread.at[is_pooled ? POOL : OWN], sighting);
    }
    Jobs jobs = {0};
    CauseThread own = work->is_main ? CAUSE_MAIN : CAUSE_OWN;
    for (size_t i = 0; i < by_thread.n; i++)
        add_jobs(&jobs, classifier, &by_thread.at[i], i == OWN ? own : CAUSE_OTHER,
                 MAX_OF(least_weight, 1));
    VEC_SORT(jobs, largest_first);
    free(by_thread.at);
    places_free(&places);
    return jobs;
}

void jobs_free(Jobs *jobs) {
    VEC_EACH (Job, job, *jobs)
        profile_free(&job->profile);
    free(jobs->at);
}
