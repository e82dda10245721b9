#include "analyzer/explain/full_pool.h"

#include "analyzer/explain/path.h"
#include "analyzer/explain/thread_holder.h"

enum { FULL_POOL = 64 };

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

Holders holders_of_full_pool(Classifier *classifier, Stretches stretches) {
    const SampledProcess *process = stretches.at->process;
    if (!process->process->has_full_pool && process->threads.n < FULL_POOL)
        return (Holders){0};
    Stretches first = {.at = stretches.at, .n = 1};
    uint64_t whole_weight = stretch_own_weight(stretches.at);
    HolderList functions = {0};
    size_t workers = 0;
    VEC_EACH (SampledThread *const, thread, process->threads) {
        Profile work = thread_work(classifier, first, *thread);
        const Sighting *typical = heaviest_with(classifier, &work, NULL);
        if (typical && classifier_stack(classifier, typical->stack)->is_in_pool &&
            work.total.weight * 2 >= whole_weight) {
            count_worker(&functions, holder_of(classifier, first, &work, LIKELY));
            workers++;
        }
        profile_free(&work);
    }
    VEC_SORT(functions, most_threads_first);
    bool is_full = process->process->has_full_pool || workers >= FULL_POOL;
    while (functions.n && (!is_full || functions.at[functions.n - 1].threads * 10 < workers))
        functions.n--;
    return holders_keep(classifier, &functions);
}
