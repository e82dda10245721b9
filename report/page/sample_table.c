#include "report/page/sample_table.h"

#include "report/page/flame_data.h"

enum {
    MOST_BYTES = 3 << 20,
    LEAST_SHARE_BYTES = 2 << 10,
    MOST_SAMPLES_READ = 10000000,
    BYTES_PER_CALL = 11,
    BYTES_PER_STACK = 18,
    BYTES_PER_FRAME = 60,
    ALWAYS_TOTALLED_PERCENT = 5
};

/* A thread, or a call, in one profile's tree. */
typedef struct {
    const Frame *frame; /* NULL for a thread */
    Str thread;
    size_t caller; /* its place in the tree */
    uint64_t weight, own_weight;
    uint64_t kept_weight; /* of the calls below it that are in the table */
    size_t call;          /* its place in the table, plus one; 0 for a thread */
    bool is_kept;
} Branch;
typedef VEC(Branch) Tree; /* a caller comes before its calls */

typedef struct {
    uint64_t weight;
    const Sighting *last; /* that was counted */
} FunctionTotal;

/* The samples of one thread in which a line is its function's innermost. */
typedef struct {
    const Frame *frame;
    size_t thread, function; /* their places */
    uint64_t weight, own_weight, function_weight;
} LineTotal;
typedef VEC(LineTotal) LineTotals;

SampleTable sample_table_new(const Classifier *like, size_t profiles) {
    return (SampleTable){.classifier = {.store = like->store, .guide = like->guide},
                         .waiting = profiles};
}

void sample_table_free(SampleTable *table) {
    classifier_free(&table->classifier);
    map_free(&table->threads, NULL);
    places_free(&table->frames);
    places_free(&table->calls);
    buf_free(&table->profiles);
}

static size_t used_bytes(const SampleTable *table) {
    return table->bytes + table->calls.keys.n * BYTES_PER_CALL + table->profiles.n;
}

static bool is_full(const SampleTable *table) {
    return used_bytes(table) >= MOST_BYTES;
}

/* An even share if few are waiting. Otherwise the first get most, and the shares shrink so fast
 * that hundreds of large profiles fit. */
static size_t share_bytes(const SampleTable *table) {
    size_t parts = MIN_OF(MAX_OF(table->waiting, (size_t)1), 16 + 4 * table->pruned);
    return MAX_OF((MOST_BYTES - used_bytes(table)) / parts, (size_t)LEAST_SHARE_BYTES);
}

static size_t frame_place(SampleTable *table, const Frame *frame) {
    size_t before = table->frames.keys.n;
    size_t place = places_put(&table->frames, frame->index);
    if (place == before)
        table->bytes += BYTES_PER_FRAME + frame->function->symbol.n +
                        frame->function->image->name.n + str_basename(frame->file).n;
    return place;
}

static size_t weigh(Tree *tree, Places *places, uint64_t key, Branch branch) {
    size_t place = places_put(places, key);
    if (place >= tree->n)
        VEC_PUSH(*tree, branch);
    else
        tree->at[place].weight += branch.weight;
    return place;
}

static Tree tree_of(SampleTable *table, const Profile *profile) {
    Tree tree = {0};
    Places places = {0};
    VEC_EACH (const Sighting, sighting, profile->sightings) {
        Branch branch = {.thread = sighting->thread->title, .weight = sighting->amount.weight};
        size_t place = weigh(&tree, &places, map_place(&table->threads, branch.thread), branch);
        for (size_t i = 0; i < sighting->stack->depth; i++) {
            branch.frame = stack_frame(sighting->stack, i);
            branch.caller = place;
            place =
                weigh(&tree, &places, (uint64_t)(place + 1) << 32 | branch.frame->index, branch);
        }
        tree.at[place].own_weight += branch.weight;
    }
    places_free(&places);
    return tree;
}

/* A caller is never lighter than its call, so it stays ahead of it. */
static int heaviest_first(const void *left, const void *right) {
    const Branch *a = *(Branch *const *)left;
    const Branch *b = *(Branch *const *)right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a, b);
}

/* Puts the heaviest calls in the table. The path that most samples share is kept in any case. */
static void keep_heaviest(SampleTable *table, Tree *tree, size_t limit) {
    VEC(Branch *) calls = {0};
    uint64_t total = 0;
    VEC_EACH (Branch, branch, *tree) {
        branch->is_kept = !branch->frame;
        if (branch->frame)
            VEC_PUSH(calls, branch);
        else
            total += branch->weight;
    }
    VEC_SORT(calls, heaviest_first);
    size_t stacks = 0;
    VEC_EACH (Branch *, each, calls) {
        Branch *branch = *each;
        Branch *caller = &tree->at[branch->caller];
        if (used_bytes(table) + stacks * BYTES_PER_STACK > limit && branch->weight <= total / 2) {
            table->pruned++;
            break;
        }
        uint64_t key = (uint64_t)caller->call << 32 | frame_place(table, branch->frame);
        branch->call = places_put(&table->calls, key) + 1;
        branch->is_kept = true;
        caller->kept_weight += branch->weight;
        stacks += caller->kept_weight < caller->weight;
    }
    free(calls.at);
}

static void write_stack(JsonOut *json, SampleTable *table, const Branch *leaf, uint64_t weight) {
    if (!weight)
        return;
    json_count(json, NULL, map_place(&table->threads, leaf->thread));
    json_count(json, NULL, leaf->call);
    json_count(json, NULL, weight);
}

/* Of the functions that have a call that was not kept. */
static LineTotals totals_of(SampleTable *table, const Profile *profile, const Tree *tree) {
    Places function_places = {0}, line_places = {0};
    VEC_EACH (const Branch, branch, *tree)
        if (!branch->is_kept)
            places_put(&function_places, (uintptr_t)branch->frame->function);
    FunctionTotal *functions = mem_zeroed(function_places.keys.n + 1, sizeof *functions);
    LineTotals lines = {0};
    VEC_EACH (const Sighting, sighting, profile->sightings) {
        size_t thread = map_place(&table->threads, sighting->thread->title);
        for (size_t i = sighting->stack->depth; i--;) {
            const Frame *frame = stack_frame(sighting->stack, i);
            size_t function = places_find(&function_places, (uintptr_t)frame->function);
            if (function == NO_PLACE || functions[function].last == sighting)
                continue;
            functions[function].last = sighting;
            functions[function].weight += sighting->amount.weight;
            size_t place = places_put(&line_places, (uint64_t)thread << 32 | frame->index);
            LineTotal line = {.frame = frame, .thread = thread, .function = function};
            if (place >= lines.n)
                VEC_PUSH(lines, line);
            lines.at[place].weight += sighting->amount.weight;
            if (i + 1 == sighting->stack->depth)
                lines.at[place].own_weight += sighting->amount.weight;
        }
    }
    VEC_EACH (LineTotal, line, lines)
        line->function_weight = functions[line->function].weight;
    free(functions);
    places_free(&function_places);
    places_free(&line_places);
    return lines;
}

static int heaviest_function_first(const void *left, const void *right) {
    const LineTotal *a = left;
    const LineTotal *b = right;
    if (a->function_weight != b->function_weight)
        return COMPARE(b->function_weight, a->function_weight);
    if (a->function != b->function)
        return COMPARE(a->function, b->function);
    return a->frame != b->frame ? COMPARE(a->frame->index, b->frame->index)
                                : COMPARE(a->thread, b->thread);
}

/* A function is written with all its lines, or not at all. */
static void write_totals(JsonOut *json, SampleTable *table, const Profile *profile,
                         const Tree *tree, size_t limit) {
    LineTotals lines = totals_of(table, profile, tree);
    VEC_SORT(lines, heaviest_function_first);
    json_open(json, "totals", '[');
    size_t function = NO_PLACE;
    VEC_EACH (const LineTotal, line, lines) {
        bool is_light =
            line->function_weight < profile->total.weight / 100 * ALWAYS_TOTALLED_PERCENT;
        if (line->function != function && is_light && used_bytes(table) > limit)
            break;
        function = line->function;
        json_count(json, NULL, line->thread);
        json_count(json, NULL, frame_place(table, line->frame));
        json_count(json, NULL, line->weight);
        json_count(json, NULL, line->own_weight);
    }
    json_close(json, ']');
    free(lines.at);
}

/* A quarter of the profile's share is held back for the totals. */
static void write_stacks(JsonOut *json, SampleTable *table, const Profile *profile) {
    Tree tree = tree_of(table, profile);
    size_t share = share_bytes(table);
    size_t limit = used_bytes(table) + share;
    keep_heaviest(table, &tree, limit - share / 4);
    json_open(json, "stacks", '[');
    VEC_EACH (const Branch, branch, tree)
        if (branch->is_kept)
            write_stack(json, table, branch, branch->own_weight);
    json_close(json, ']');
    json_open(json, "cutStacks", '[');
    VEC_EACH (const Branch, branch, tree)
        if (branch->is_kept)
            write_stack(json, table, branch,
                        branch->weight - branch->own_weight - branch->kept_weight);
    json_close(json, ']');
    write_totals(json, table, profile, &tree, limit);
    free(tree.at);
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
    table->waiting -= table->waiting > 0;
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
