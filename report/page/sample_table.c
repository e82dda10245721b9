#include "report/page/sample_table.h"

#include "report/page/flame_data.h"

enum {
    MOST_BYTES = 3 << 20,
    MOST_SAMPLES_READ = 10000000,
    WIDEST_SYMBOL = 300,
    BYTES_PER_CALL = 11,
    BYTES_PER_FRAME = 60
};

SampleTable sample_table_new(const Classifier *like) {
    return (SampleTable){.classifier = {.store = like->store, .guide = like->guide}};
}

void sample_table_free(SampleTable *table) {
    classifier_free(&table->classifier);
    map_free(&table->threads, NULL);
    places_free(&table->frames);
    places_free(&table->calls);
    free(table->call_by_stack.at);
    buf_free(&table->profiles);
}

static bool is_full(const SampleTable *table) {
    return table->bytes + table->calls.keys.n * BYTES_PER_CALL + table->profiles.n > MOST_BYTES;
}

static size_t frame_place(SampleTable *table, const Frame *frame) {
    size_t before = table->frames.keys.n;
    size_t place = places_put(&table->frames, frame->index);
    if (place == before)
        table->bytes += BYTES_PER_FRAME + MIN_OF(frame->function->symbol.n, (size_t)WIDEST_SYMBOL) +
                        frame->function->image->name.n + frame->file.n;
    return place;
}

/* The place of the stack's leaf among the calls, plus one. */
static size_t leaf_of(SampleTable *table, const Stack *stack) {
    size_t *leaf = VEC_SLOT(table->call_by_stack, stack->index);
    if (*leaf)
        return *leaf;
    for (size_t i = 0; i < stack->depth; i++) {
        uint64_t call = (uint64_t)*leaf << 32 | frame_place(table, stack_frame(stack, i));
        *leaf = places_put(&table->calls, call) + 1;
    }
    return *leaf;
}

static int heaviest_first(const void *left, const void *right) {
    const Sighting *a = *(const Sighting *const *)left;
    const Sighting *b = *(const Sighting *const *)right;
    return a->amount.weight != b->amount.weight ? COMPARE(b->amount.weight, a->amount.weight)
                                                : COMPARE(a, b);
}

/* Once the table is full, the lightest stacks are only counted. */
static void write_stacks(JsonOut *json, SampleTable *table, const Profile *profile) {
    VEC(const Sighting *) sorted = {0};
    VEC_EACH (const Sighting, sighting, profile->sightings)
        VEC_PUSH(sorted, sighting);
    VEC_SORT(sorted, heaviest_first);
    size_t written = 0;
    json_open(json, "stacks", '[');
    for (; written < sorted.n && !is_full(table); written++) {
        const Sighting *sighting = sorted.at[written];
        json_count(json, NULL, map_place(&table->threads, sighting->thread->title));
        json_count(json, NULL, leaf_of(table, sighting->stack));
        json_count(json, NULL, sighting->amount.weight);
    }
    json_close(json, ']');
    if (written < sorted.n)
        json_count(json, "stacksLeftOut", sorted.n - written);
    free(sorted.at);
}

int64_t sample_table_add(SampleTable *table, const CauseSamples *samples) {
    if (!samples->profile.sightings.n)
        return SAMPLES_NONE;
    if (is_full(table))
        return SAMPLES_LEFT_OUT;
    JsonOut json = {.out = &table->profiles};
    buf_separate(&table->profiles, ",");
    json_open(&json, NULL, '{');
    json_count(&json, "count", samples->profile.total.samples);
    json_count(&json, "whole", samples->whole_weight);
    if (samples->is_in_cycles)
        json_bool(&json, "inCycles", true);
    write_stacks(&json, table, &samples->profile);
    json_close(&json, '}');
    return table->count++;
}

int64_t sample_table_add_interval(SampleTable *table, SampleSource source, int64_t from_ns,
                                  int64_t to_ns) {
    if (!source.own && !source.is_of_others)
        return SAMPLES_NONE;
    if (is_full(table) || table->samples_read > MOST_SAMPLES_READ)
        return SAMPLES_LEFT_OUT;
    Stretch stretch = {
        .process = source.process, .own = source.own, .from_ns = from_ns, .to_ns = to_ns};
    Stretches stretches = {.at = &stretch, .n = 1};
    Work work = work_of_own_threads(&table->classifier, stretches);
    if (source.is_of_others)
        work_add_others(&work, &table->classifier, stretches);
    CauseSamples samples = {.profile = source.is_of_others ? work.others : work.own,
                            .is_in_cycles = work.is_in_cycles};
    bool weighs_time = work.has_times && !work.is_in_cycles;
    samples.whole_weight = weighs_time ? (uint64_t)(to_ns - from_ns) : samples.profile.total.weight;
    table->samples_read += samples.profile.total.samples;
    int64_t index = sample_table_add(table, &samples);
    work_free(&work);
    return index;
}

static void write_frame(JsonOut *json, Classifier *classifier, FrameIndex index) {
    const Frame *frame = stack_store_frame_at(classifier->store, index);
    CallSite call = {.function = frame->function->symbol,
                     .image = frame->function->image->name,
                     .file = frame->file,
                     .line = frame->line,
                     .is_app = classifier_code(classifier, frame) == CODE_APP,
                     .is_plumbing = classifier_code(classifier, frame) == CODE_PLUMBING};
    flame_write_function(json, &call);
}

void sample_table_write(JsonOut *json, SampleTable *table) {
    json_open(json, "threads", '[');
    VEC_EACH (MapEntry *const, entry, table->threads.entries)
        json_text(json, NULL, (*entry)->key);
    json_close(json, ']');
    json_open(json, "frames", '[');
    VEC_EACH (const uint64_t, index, table->frames.keys)
        write_frame(json, &table->classifier, (FrameIndex)*index);
    json_close(json, ']');
    json_open(json, "calls", '[');
    VEC_EACH (const uint64_t, call, table->calls.keys) {
        json_count(json, NULL, *call >> 32);
        json_count(json, NULL, *call & UINT32_MAX);
    }
    json_close(json, ']');
    json_open(json, "profiles", '[');
    buf_add(json->out, buf_str(&table->profiles));
    json_close(json, ']');
}
