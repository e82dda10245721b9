#include "analyzer/explain/full_pool.h"

#include "analyzer/explain/path.h"
#include "analyzer/explain/thread_holder.h"

/* A pool that is full for a shorter time holds nobody up for long, and such intervals are many. */
enum { FULL_POOL = 64, SHORTEST_MS = 100 };

static int most_threads_first(const void *left, const void *right) {
    const Holder *a = left, *b = right;
    return a->threads != b->threads ? COMPARE(b->threads, a->threads)
                                    : str_compare(a->suspect.function, b->suspect.function);
}

static void count_worker(HolderList *functions, Holder worker) {
    VEC_EACH (Holder, known, *functions)
        if (str_eq(known->suspect.function, worker.suspect.function) &&
            str_eq(known->suspect.file, worker.suspect.file)) {
            known->threads++;
            return;
        }
    worker.kind = HOLDER_POOL;
    worker.threads = 1;
    VEC_PUSH(*functions, worker);
}

/* A thread that is seldom sampled is no measure of the time, where the samples have times. */
static uint64_t whole_weight_of(const Stretch *stretch) {
    const SampleSet *set = stretch->process->set;
    if (!set->has_times)
        return stretch_own_weight(stretch);
    int64_t length_ns =
        MIN_OF(stretch->to_ns, set->last_ns) - MAX_OF(stretch->from_ns, set->first_ns);
    return set->is_in_cycles || length_ns < SHORTEST_MS * NS_PER_MS ? 0 : (uint64_t)length_ns;
}

static bool is_taken_worker(Classifier *classifier, const Profile *work, uint64_t whole_weight) {
    return work->total.weight * 2 >= whole_weight &&
           classifier_stack(classifier, heaviest_with(classifier, work, NULL)->stack)->is_in_pool;
}

Holders holders_of_full_pool(Classifier *classifier, Stretches stretches) {
    const SampledProcess *process = stretches.at->process;
    bool could_be_full = process->process->has_full_pool || process->threads.n >= FULL_POOL;
    uint64_t whole_weight = could_be_full ? whole_weight_of(stretches.at) : 0;
    if (!whole_weight)
        return (Holders){0};
    Stretches first = {.at = stretches.at, .n = 1};
    VEC(Profile) workers = {0};
    VEC_EACH (SampledThread *const, thread, process->threads) {
        Profile work = thread_work(classifier, first, *thread);
        if (is_taken_worker(classifier, &work, whole_weight))
            VEC_PUSH(workers, work);
        else
            profile_free(&work);
    }
    HolderList functions = {0};
    VEC_EACH (Profile, work, workers) {
        if (process->process->has_full_pool || workers.n >= FULL_POOL)
            count_worker(&functions, holder_of(classifier, first, work, LIKELY));
        profile_free(work);
    }
    VEC_SORT(functions, most_threads_first);
    while (functions.n && (size_t)functions.at[functions.n - 1].threads * 10 < workers.n)
        functions.n--;
    free(workers.at);
    return holders_keep(classifier, &functions);
}
