#include "analyzer/model/samples.h"

#include <math.h>

#include "analyzer/base/number.h"

enum { CHUNK_SAMPLES = 128, CACHE_BYTES = 8 << 20 };

SampleSet *sample_set_new(StackStore *store, bool has_times) {
    SampleSet *set = NEW(SampleSet);
    *set = (SampleSet){.store = store,
                       .has_times = has_times,
                       .has_window = has_times,
                       .spill = has_times ? spill_new(CACHE_BYTES) : NULL};
    return set;
}

static void process_free(void *object) {
    SampledProcess *process = object;
    VEC_EACH (SampledThread *, thread, process->threads) {
        profile_free(&(*thread)->untimed);
        free((*thread)->chunks.at);
        free(*thread);
    }
    map_free(&process->by_id, NULL);
    free(process->threads.at);
    free(process);
}

void sample_set_free(SampleSet *set) {
    map_free(&set->processes, process_free);
    if (set->spill)
        spill_free(set->spill);
    free(set->run.signposters.at);
    free(set->run.hangs.at);
    free(set);
}

static SampledProcess *add_process(SampleSet *set, Str key, Process *named) {
    SampledProcess *process = NEW(SampledProcess);
    *process = (SampledProcess){.set = set, .process = named};
    map_put(&set->processes, key)->value = process;
    return process;
}

static SampledThread *add_thread(SampledProcess *owner, uint64_t id, Thread *named) {
    SampledThread *thread = NEW(SampledThread);
    *thread = (SampledThread){.set = owner->set, .thread = named};
    VEC_PUSH(owner->threads, thread);
    map_put(&owner->by_id, KEY_OF(id))->value = thread;
    return thread;
}

SampledThread *sample_set_thread(SampleSet *set, const Process *process, uint64_t id, Str title) {
    SampledProcess *owner = map_get(&set->processes, KEY_OF(process->pid));
    if (!owner)
        owner = add_process(set, KEY_OF(process->pid),
                            process_new(set->store, process->name, process->pid));
    SampledThread *thread = map_get(&owner->by_id, KEY_OF(id));
    if (thread)
        return thread;
    thread = add_thread(owner, id, thread_new(set->store, owner->process, title));
    thread->thread->id = id;
    return thread;
}

static SampledThread *untimed_thread(SampledProcess *owner, const Thread *named) {
    uint64_t id = named->id ? named->id : (uintptr_t)named;
    const SampledThread *found =
        named->is_main ? sampled_process_main_thread(owner) : sampled_process_thread(owner, id);
    return found ? (SampledThread *)found : add_thread(owner, id, (Thread *)named);
}

SampledProcess *sample_set_add_untimed(SampleSet *set, Process *process, const Profile *profile) {
    uintptr_t other_key = (uintptr_t)process;
    bool is_pid_taken = sample_set_process(set, process->pid) != NULL;
    SampledProcess *owner =
        add_process(set, is_pid_taken ? KEY_OF(other_key) : KEY_OF(process->pid), process);
    VEC_EACH (const Sighting, given, profile->sightings) {
        Sighting sighting = *given;
        sighting.stack = stack_store_with_uuids(set->store, given->stack);
        profile_add(&untimed_thread(owner, sighting.thread)->untimed, &sighting);
    }
    return owner;
}

const SampledProcess *sample_set_subject(const SampleSet *set) {
    VEC_EACH (MapEntry *const, entry, set->processes.entries)
        if (((const SampledProcess *)(*entry)->value)->process->is_subject)
            return (*entry)->value;
    return set->processes.entries.n ? set->processes.entries.at[0]->value : NULL;
}

uint64_t sample_set_main_weight(const SampleSet *set) {
    const SampledProcess *subject = sample_set_subject(set);
    const SampledThread *main = subject ? sampled_process_main_thread(subject) : NULL;
    return main ? main->untimed.total.weight : 0;
}

void sample_set_place(SampleSet *set, int64_t from_ns, int64_t to_ns) {
    uint64_t main_weight = sample_set_main_weight(set);
    set->has_window = true;
    set->first_ns = from_ns;
    set->last_ns = to_ns;
    set->ns_per_weight = main_weight ? (double)(to_ns - from_ns) / (double)main_weight : 0;
}

static uint64_t offset_of(const SampledThread *thread, size_t index) {
    return thread->chunks.at[index / CHUNK_SAMPLES] + index % CHUNK_SAMPLES * sizeof(TimedSample);
}

static TimedSample sample_at(const SampledThread *thread, size_t index) {
    TimedSample sample;
    spill_read(thread->set->spill, offset_of(thread, index), &sample, sizeof sample);
    return sample;
}

void sample_set_add(SampleSet *set, SampledThread *thread, TimedSample sample) {
    if (thread->count % CHUNK_SAMPLES == 0) {
        VEC_PUSH(thread->chunks, set->spill_bytes);
        set->spill_bytes += CHUNK_SAMPLES * sizeof sample;
    }
    if (!thread->count)
        thread->first_ns = sample.time_ns;
    thread->last_ns = sample.time_ns + sample.length_ns;
    spill_write(set->spill, offset_of(thread, thread->count++), KEY_OF(sample));
}

const SampledProcess *sample_set_process(const SampleSet *set, int32_t pid) {
    return map_get(&set->processes, KEY_OF(pid));
}

const SampledThread *sampled_process_thread(const SampledProcess *process, uint64_t id) {
    return map_get(&process->by_id, KEY_OF(id));
}

const SampledThread *sampled_process_main_thread(const SampledProcess *process) {
    VEC_EACH (SampledThread *const, thread, process->threads)
        if ((*thread)->thread->is_main)
            return *thread;
    return NULL;
}

SampleWalk sample_walk(const SampledThread *thread, int64_t from_ns, int64_t to_ns) {
    if (thread && !thread->set->has_times)
        return (SampleWalk){.thread = thread};
    if (!thread || thread->last_ns < from_ns || thread->first_ns >= to_ns)
        return (SampleWalk){0};
    size_t low = 0, high = thread->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (sample_at(thread, middle).time_ns < from_ns)
            low = middle + 1;
        else
            high = middle;
    }
    /* The one before may be a wait that goes on past `from_ns`. */
    return (SampleWalk){
        .thread = thread, .from_ns = from_ns, .to_ns = to_ns, .next = low ? low - 1 : 0};
}

/* False if none of it is in the walk's stretch. */
static bool cut_to_fit(const SampleWalk *walk, TimedSample *sample) {
    if (!sample->is_spread)
        return sample->time_ns >= walk->from_ns;
    int64_t end_ns = MIN_OF(sample->time_ns + sample->length_ns, walk->to_ns);
    sample->time_ns = MAX_OF(sample->time_ns, walk->from_ns);
    sample->length_ns = end_ns - sample->time_ns;
    sample->weight = (uint64_t)sample->length_ns;
    return sample->length_ns > 0;
}

static bool next_untimed(SampleWalk *walk) {
    const SampledThread *thread = walk->thread;
    if (walk->next == thread->untimed.sightings.n)
        return false;
    walk->sighting = thread->untimed.sightings.at[walk->next++];
    Amount *amount = &walk->sighting.amount;
    if (thread->set->has_window)
        amount->weight = (uint64_t)fmin(round((double)amount->weight * thread->set->ns_per_weight),
                                        (double)LONGEST_NS);
    walk->length_ns = (int64_t)amount->weight;
    return true;
}

bool sample_walk_next(SampleWalk *walk) {
    const SampledThread *thread = walk->thread;
    if (thread && !thread->set->has_times)
        return next_untimed(walk);
    while (thread && walk->next < thread->count) {
        TimedSample sample = sample_at(thread, walk->next++);
        if (sample.time_ns >= walk->to_ns)
            return false;
        if (!cut_to_fit(walk, &sample))
            continue;
        int64_t periods = (sample.length_ns + thread->period_ns / 2) / thread->period_ns;
        walk->time_ns = sample.time_ns;
        walk->length_ns = sample.length_ns;
        walk->sighting = (Sighting){
            .thread = thread->thread,
            .stack = stack_store_stack_at(thread->set->store, sample.stack),
            .is_blocked = sample.is_blocked,
            .amount = {.samples = (uint64_t)MAX_OF(periods, 1), .weight = sample.weight},
        };
        return true;
    }
    return false;
}

double sampled_thread_under_ms(const SampledThread *thread, int64_t from_ns, int64_t to_ns,
                               Regex *pattern) {
    if (!thread)
        return 0;
    FrameMatcher *matcher = stack_store_matcher(thread->set->store, pattern);
    int64_t all_ns = 0, under_ns = 0, nameless_ns = 0;
    for (SampleWalk walk = sample_walk(thread, from_ns, to_ns); sample_walk_next(&walk);) {
        const Stack *stack = walk.sighting.stack;
        all_ns += walk.length_ns;
        if (stack_find(stack, 0, matcher) < stack->depth)
            under_ns += walk.length_ns;
        else if (stack_lacks_names(stack))
            nameless_ns += walk.length_ns;
    }
    return nameless_ns > all_ns / 10 ? NAN : ns_to_ms(MIN_OF(under_ns, to_ns - from_ns));
}
