#include "analyzer/model/samples.h"

#include <math.h>

#include "analyzer/base/number.h"

/* The cache holds two batches, so writing one or reading across its edge evicts none of it. */
enum { CACHE_BYTES = 8 << 20, BATCH_SAMPLES = CACHE_BYTES / 2 / sizeof(TimedSample) };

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
    free(set->batch.at);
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

static uint64_t offset_in(const SampleChunk *chunk, size_t index) {
    return chunk->offset + index * sizeof(TimedSample);
}

static TimedSample sample_at(const SampledThread *thread, size_t chunk, size_t index) {
    TimedSample sample;
    spill_read(thread->set->spill, offset_in(&thread->chunks.at[chunk], index), &sample,
               sizeof sample);
    return sample;
}

/* Gives each thread one chunk of just the size it needs, so that a page is written once however
 * many threads take turns. */
static void write_batch(SampleSet *set) {
    VEC_EACH (const BatchedSample, each, set->batch) {
        SampledThread *thread = each->thread;
        if (thread->batched) {
            VEC_PUSH(thread->chunks,
                     (SampleChunk){.first_ns = each->sample.time_ns, .offset = set->spill_bytes});
            set->spill_bytes += thread->batched * sizeof each->sample;
            thread->batched = 0;
        }
        SampleChunk *chunk = &thread->chunks.at[thread->chunks.n - 1];
        spill_write(set->spill, offset_in(chunk, chunk->count++), KEY_OF(each->sample));
    }
    set->batch.n = 0;
}

void sample_set_add(SampleSet *set, SampledThread *thread, TimedSample sample) {
    if (!thread->chunks.n && !thread->batched)
        thread->first_ns = sample.time_ns;
    thread->last_ns = sample.time_ns + sample.length_ns;
    thread->batched++;
    VEC_PUSH(set->batch, (BatchedSample){thread, sample});
    if (set->batch.n == BATCH_SAMPLES)
        write_batch(set);
}

void sample_set_seal(SampleSet *set) {
    write_batch(set);
    free(set->batch.at);
    memset(&set->batch, 0, sizeof set->batch);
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

/* The last that starts before that time, or else the first. */
static size_t chunk_before(const SampledThread *thread, int64_t time_ns) {
    size_t low = 0, high = thread->chunks.n;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (thread->chunks.at[middle].first_ns < time_ns)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* Likewise, among a chunk's samples. */
static size_t sample_before(const SampledThread *thread, size_t chunk, int64_t time_ns) {
    size_t low = 0, high = thread->chunks.at[chunk].count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (sample_at(thread, chunk, middle).time_ns < time_ns)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static TimedSample take_sample(SampleWalk *walk) {
    TimedSample sample = sample_at(walk->thread, walk->chunk, walk->next++);
    if (walk->next == walk->thread->chunks.at[walk->chunk].count) {
        walk->chunk++;
        walk->next = 0;
    }
    return sample;
}

/* Most threads are seldom sampled, so the next interval is likely to lie in the same gap. */
static void remember_gap(SampleWalk walk) {
    SampledThread *thread = (SampledThread *)walk.thread;
    TimedSample before = take_sample(&walk);
    thread->gap_from_ns = before.time_ns + (before.is_spread ? before.length_ns : 0);
    thread->gap_to_ns = walk.chunk < thread->chunks.n ? take_sample(&walk).time_ns : INT64_MAX;
}

SampleWalk sample_walk(const SampledThread *thread, int64_t from_ns, int64_t to_ns) {
    if (thread && !thread->set->has_times)
        return (SampleWalk){.thread = thread};
    if (!thread || !thread->chunks.n || thread->last_ns < from_ns || thread->first_ns >= to_ns)
        return (SampleWalk){0};
    if (thread->gap_from_ns < from_ns && MAX_OF(from_ns, to_ns) <= thread->gap_to_ns)
        return (SampleWalk){0};
    /* The one before may be a wait that goes on past `from_ns`. */
    SampleWalk walk = {.thread = thread, .from_ns = from_ns, .to_ns = to_ns};
    walk.chunk = chunk_before(thread, from_ns);
    walk.next = sample_before(thread, walk.chunk, from_ns);
    remember_gap(walk);
    return walk;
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
    while (thread && walk->chunk < thread->chunks.n) {
        TimedSample sample = take_sample(walk);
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
