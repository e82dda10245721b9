#include "analyzer/explain/work.h"

enum { MOST_TICKS = 1 << 20 };

Stretch stretch_of(const SampledProcess *process, const SampledThread *own, int64_t from_ns,
                   int64_t to_ns) {
    return (Stretch){.process = process,
                     .own = own ? own : sampled_process_main_thread(process),
                     .is_main = !own || own->thread->is_main,
                     .from_ns = from_ns,
                     .to_ns = to_ns};
}

Stretch stretch_of_whole_set(const SampledProcess *process) {
    Stretch stretch = stretch_of(process, NULL, -2 * TIME_LIMIT_NS, 2 * TIME_LIMIT_NS);
    stretch.is_whole_set = true;
    return stretch;
}

static void add_ns(int64_t *sum, int64_t more) {
    *sum = MIN_OF(*sum + more, TIME_LIMIT_NS);
}

static SampleWalk walk_of(const Stretch *stretch, const SampledThread *thread) {
    return sample_walk(thread, stretch->from_ns, stretch->to_ns);
}

/* 0 if it is idle, 2 if it is in the app's code, and else 1. */
static int interest_of(Classifier *classifier, const SampledThread *thread) {
    int interest = 0;
    VEC_EACH (const Sighting, sighting, thread->untimed.sightings)
        if (!classifier_is_idle(classifier, sighting))
            interest = classifier_has_code(classifier, sighting->stack, CODE_APP)
                           ? 2
                           : MAX_OF(interest, 1);
    return interest;
}

Stretch stretch_of_report(Classifier *classifier, const SampledProcess *process) {
    Stretch stretch = stretch_of_whole_set(process);
    if (stretch.own || process->set->has_times)
        return stretch;
    int most = 0;
    VEC_EACH (SampledThread *const, thread, process->threads) {
        int interest = interest_of(classifier, *thread);
        if (interest > most) {
            most = interest;
            stretch.own = *thread;
            stretch.is_main = false;
        }
    }
    return stretch;
}

uint64_t stretch_own_weight(const Stretch *stretch) {
    Amount all = {0};
    for (SampleWalk walk = walk_of(stretch, stretch->own); sample_walk_next(&walk);)
        amount_add(&all, walk.sighting.amount);
    return all.weight;
}

/* It rests where it is idle or was not sampled. One sample may be lost to jitter at the edges. */
static bool main_thread_rested(Classifier *classifier, const Stretch *stretch) {
    const SampledThread *main = sampled_process_main_thread(stretch->process);
    int64_t busy_ns = main ? main->period_ns : 0;
    for (SampleWalk walk = walk_of(stretch, main); sample_walk_next(&walk);)
        if (!classifier_is_idle(classifier, &walk.sighting))
            add_ns(&busy_ns, MAX_OF(walk.length_ns, walk.thread->period_ns));
    return busy_ns <= (stretch->to_ns - stretch->from_ns) / 10 * 9;
}

/* Whether the outermost app function of its first sample is on under half of its samples. */
static bool leaves_first_function(Classifier *classifier, const Stretch *stretch) {
    SampleWalk walk = walk_of(stretch, stretch->own);
    if (!sample_walk_next(&walk))
        return false;
    const Stack *stack = walk.sighting.stack;
    size_t depth = 0;
    while (depth < stack->depth && classifier_code_at(classifier, stack, depth) != CODE_APP)
        depth++;
    if (depth == stack->depth)
        return false;
    const Function *first = stack_function(stack, depth);
    int64_t inside_ns = 0, outside_ns = 0;
    do
        add_ns(stack_has(walk.sighting.stack, first) ? &inside_ns : &outside_ns, walk.length_ns);
    while (sample_walk_next(&walk));
    return inside_ns < outside_ns;
}

bool stretch_is_async(Classifier *classifier, const Stretch *stretch, bool ends_on_other_thread) {
    return stretch->process->set->has_times && main_thread_rested(classifier, stretch) &&
           (ends_on_other_thread || leaves_first_function(classifier, stretch));
}

static void measure(Work *work, const Stretch *stretch) {
    const SampleSet *set = stretch->process->set;
    int64_t shared_ns =
        MIN_OF(stretch->to_ns, set->last_ns) - MAX_OF(stretch->from_ns, set->first_ns);
    shared_ns = MAX_OF(shared_ns, 0);
    add_ns(&work->length_ns, stretch->to_ns - stretch->from_ns);
    add_ns(&work->covered_ns, shared_ns);
    if (!set->has_times)
        add_ns(&work->overrun_ns, set->last_ns - set->first_ns - shared_ns);
}

static void add_own(Work *work, Classifier *classifier, const Stretch *stretch) {
    const SampleSet *set = stretch->process->set;
    const SampledThread *own = stretch->own;
    work->is_main &= stretch->is_main;
    work->is_async &= stretch->is_async;
    work->is_whole_set |= stretch->is_whole_set;
    work->has_times &= set->has_times;
    work->is_in_cycles |= set->is_in_cycles;
    work->period_ns = own && own->period_ns ? own->period_ns : set->period_ns;
    if (!stretch->is_whole_set)
        measure(work, stretch);
    for (SampleWalk walk = walk_of(stretch, own); sample_walk_next(&walk);) {
        bool is_idle = classifier_is_idle(classifier, &walk.sighting);
        profile_add(is_idle ? &work->idle : &work->own, &walk.sighting);
        add_ns(is_idle ? &work->idle_ns : &work->own_ns, walk.length_ns);
    }
}

Work work_of_own_threads(Classifier *classifier, Stretches stretches) {
    Work work = {.is_main = true, .has_times = true, .is_async = true};
    VEC_EACH (const Stretch, stretch, stretches)
        add_own(&work, classifier, stretch);
    return work;
}

/* With no times, the system's own background work cannot be told from work for the interval. */
static bool is_other_work(Classifier *classifier, const SampleWalk *walk) {
    const Sighting *sighting = &walk->sighting;
    return !classifier_is_waiting(classifier, sighting) &&
           (walk->thread->set->has_times ||
            classifier_has_code(classifier, sighting->stack, CODE_APP) ||
            classifier_class(classifier, sighting, NULL, false));
}

/* Threads that run side by side count once, where there are times to tell that by. */
static void add_others(Work *work, Classifier *classifier, const Stretch *stretch) {
    const SampleSet *set = stretch->process->set;
    bool has_ticks = set->has_times && !stretch->is_whole_set;
    int64_t length_ns = has_ticks ? stretch->to_ns - stretch->from_ns : 0;
    int64_t tick_ns = MAX_OF(set->period_ns, length_ns / MOST_TICKS + 1);
    bool *ran = mem_zeroed((size_t)(length_ns / tick_ns) + 1, sizeof *ran);
    int64_t ticks = 0, longest_ns = 0, total_ns = 0;
    VEC_EACH (SampledThread *const, thread, stretch->process->threads) {
        int64_t ran_ns = 0;
        SampleWalk walk = walk_of(stretch, *thread == stretch->own ? NULL : *thread);
        while (sample_walk_next(&walk)) {
            if (!is_other_work(classifier, &walk))
                continue;
            bool *tick = &ran[has_ticks ? (walk.time_ns - stretch->from_ns) / tick_ns : 0];
            ticks += *tick ? 0 : 1;
            *tick = true;
            add_ns(&ran_ns, walk.length_ns);
            profile_add(&work->others, &walk.sighting);
        }
        longest_ns = MAX_OF(longest_ns, ran_ns);
        add_ns(&total_ns, ran_ns);
    }
    free(ran);
    add_ns(&work->others_ns,
           has_ticks ? MAX_OF(MIN_OF(ticks * tick_ns, total_ns), longest_ns) : total_ns);
}

void work_add_others(Work *work, Classifier *classifier, Stretches stretches) {
    if (work->has_others)
        return;
    work->has_others = true;
    VEC_EACH (const Stretch, stretch, stretches)
        add_others(work, classifier, stretch);
}

void work_free(Work *work) {
    profile_free(&work->own);
    profile_free(&work->idle);
    profile_free(&work->others);
}

void stretches_add_samples(Stretches stretches, Profile *profile) {
    VEC_EACH (const Stretch, stretch, stretches)
        VEC_EACH (SampledThread *const, thread, stretch->process->threads)
            for (SampleWalk walk = walk_of(stretch, *thread); sample_walk_next(&walk);)
                profile_add(profile, &walk.sighting);
}
