#include "analyzer/explain/top_functions.h"

#include "analyzer/explain/sums.h"

static int larger_total_first(const void *left, const void *right) {
    const TopFunction *a = left, *b = right;
    if (a->place.amount.weight != b->place.amount.weight)
        return COMPARE(b->place.amount.weight, a->place.amount.weight);
    return COMPARE(a->order, b->order);
}

static int heavier_first(const void *left, const void *right) {
    const TopFunction *a = left, *b = right;
    return a->self.weight != b->self.weight ? COMPARE(b->self.weight, a->self.weight)
                                            : larger_total_first(left, right);
}

/* Functions that share a name are told apart by their files. Each is known by one of its frames. */
typedef struct {
    Map firsts;                     /* by function and file */
    VEC(const Frame *) by_function; /* its first frame that has a file */
} Namesakes;

static const Frame *key_of(Namesakes *namesakes, const Frame *frame) {
    const Frame *with_file = *VEC_SLOT(namesakes->by_function, frame->function->index);
    Str file = frame->file.n || !with_file ? frame->clear_file : with_file->clear_file;
    const uint64_t identity[] = {frame->function->index, str_hash(str_basename(file), 0)};
    MapEntry *entry = map_put(&namesakes->firsts, KEY_OF(identity));
    if (!entry->value)
        entry->value = (void *)frame;
    return entry->value;
}

static Namesakes namesakes_of(const Profile *profile) {
    Namesakes namesakes = {0};
    VEC_EACH (const Sighting, sighting, profile->sightings) {
        for (size_t depth = 0; sighting->thread->is_main && depth < sighting->stack->depth;
             depth++) {
            const Frame *frame = stack_frame(sighting->stack, depth);
            const Frame **first = VEC_SLOT(namesakes.by_function, frame->function->index);
            if (!*first && frame->file.n)
                *first = frame;
        }
    }
    return namesakes;
}

/* Gives each function the line that it was most often seen at. */
static void place_functions(TopFunctions *functions, Namesakes *namesakes, const Sums *totals,
                            const Sums *frames) {
    if (!functions->at)
        return;
    uint64_t *heaviest = mem_zeroed(functions->n, sizeof *heaviest);
    VEC_EACH (const Sum, sum, frames->list) {
        const Frame *frame = sum->key;
        size_t place = (size_t)(sums_find(totals, key_of(namesakes, frame)) - totals->list.at);
        uint64_t weight = frame->line ? sum->amount.weight + 2 : 1;
        if (weight <= heaviest[place])
            continue;
        heaviest[place] = weight;
        functions->at[place].place.file = frame->file;
        functions->at[place].place.line = frame->line;
    }
    free(heaviest);
}

TopFunctions top_functions_of(Classifier *classifier, const Profile *profile) {
    Sums totals = {0}, selves = {0}, frames = {0};
    Namesakes namesakes = namesakes_of(profile);
    VEC_EACH (const Sighting, sighting, profile->sightings) {
        const Stack *stack = sighting->stack;
        for (size_t depth = stack->depth; sighting->thread->is_main && depth--;) {
            const Frame *frame = stack_frame(stack, depth);
            const Frame *key = key_of(&namesakes, frame);
            if (depth + 1 == stack->depth)
                sums_add(&selves, key, sighting);
            if (sums_add(&totals, key, sighting) && frame->file.n)
                sums_add(&frames, frame, sighting);
        }
    }
    TopFunctions functions = {0};
    VEC_EACH (const Sum, total, totals.list) {
        const Sum *self = sums_find(&selves, total->key);
        const Frame *key = total->key;
        TopFunction function = {.place = suspect_at(key->function, NULL),
                                .code = classifier_code(classifier, key),
                                .self = self ? self->amount : (Amount){0},
                                .order = functions.n};
        function.place.amount = total->amount;
        VEC_PUSH(functions, function);
    }
    place_functions(&functions, &namesakes, &totals, &frames);
    VEC_SORT(functions, heavier_first);
    map_free(&namesakes.firsts, NULL);
    free(namesakes.by_function.at);
    sums_free(&totals);
    sums_free(&selves);
    sums_free(&frames);
    return functions;
}

TopFunctions top_functions_of_app(const TopFunctions *functions, size_t first) {
    TopFunctions chosen = {0};
    for (size_t i = first; i < functions->n; i++)
        if (functions->at[i].code == CODE_APP)
            VEC_PUSH(chosen, functions->at[i]);
    VEC_SORT(chosen, larger_total_first);
    return chosen;
}
