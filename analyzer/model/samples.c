#include "analyzer/model/samples.h"

#include <math.h>

#include "analyzer/base/number.h"

enum { CHUNK_SAMPLES = 128, CACHE_BYTES = 8 << 20 };

SampleSet *sample_set_new(StackStore *store) {
    SampleSet *run = NEW(SampleSet);
    *run = (SampleSet){.store = store, .spill = spill_new(CACHE_BYTES)};
    return run;
}

static void process_free(void *object) {
    SampledProcess *process = object;
    VEC_EACH (SampledThread *, thread, process->threads) {
        free((*thread)->chunks.at);
        free(*thread);
    }
    map_free(&process->by_id, NULL);
    free(process->threads.at);
    free(process);
}

void sample_set_free(SampleSet *run) {
    map_free(&run->processes, process_free);
    spill_free(run->spill);
    free(run);
}

static SampledProcess *process_for(SampleSet *run, const Process *named) {
    MapEntry *entry = map_put(&run->processes, KEY_OF(named->pid));
    if (!entry->value) {
        SampledProcess *process = NEW(SampledProcess);
        process->process = process_new(run->store, named->name, named->pid);
        entry->value = process;
    }
    return entry->value;
}

SampledThread *sample_set_thread(SampleSet *run, const Process *process, uint64_t id, Str title) {
    SampledProcess *owner = process_for(run, process);
    MapEntry *entry = map_put(&owner->by_id, KEY_OF(id));
    if (!entry->value) {
        SampledThread *thread = NEW(SampledThread);
        thread->run = run;
        thread->thread = thread_new(run->store, owner->process, title);
        VEC_PUSH(owner->threads, thread);
        entry->value = thread;
    }
    return entry->value;
}

static uint64_t offset_of(const SampledThread *thread, size_t index) {
    return thread->chunks.at[index / CHUNK_SAMPLES] + index % CHUNK_SAMPLES * sizeof(TimedSample);
}

static TimedSample sample_at(const SampledThread *thread, size_t index) {
    TimedSample sample;
    spill_read(thread->run->spill, offset_of(thread, index), &sample, sizeof sample);
    return sample;
}

void sample_set_add(SampleSet *run, SampledThread *thread, TimedSample sample) {
    if (thread->count % CHUNK_SAMPLES == 0) {
        VEC_PUSH(thread->chunks, run->spill_bytes);
        run->spill_bytes += CHUNK_SAMPLES * sizeof sample;
    }
    if (!thread->count)
        thread->first_ns = sample.time_ns;
    thread->last_ns = sample.time_ns + sample.length_ns;
    spill_write(run->spill, offset_of(thread, thread->count++), KEY_OF(sample));
}

const SampledProcess *sample_set_process(const SampleSet *run, int32_t pid) {
    return map_get(&run->processes, KEY_OF(pid));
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

bool sample_walk_next(SampleWalk *walk) {
    const SampledThread *thread = walk->thread;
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
            .stack = stack_store_stack_at(thread->run->store, sample.stack),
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
    FrameMatcher *matcher = stack_store_matcher(thread->run->store, pattern);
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
