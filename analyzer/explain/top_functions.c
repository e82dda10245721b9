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

/* Gives each function the line that it was most often seen at. */
static void place_functions(TopFunctions *functions, const Sums *totals, const Sums *frames) {
    if (!functions->at)
        return;
    uint64_t *heaviest = mem_zeroed(functions->n, sizeof *heaviest);
    VEC_EACH (const Sum, sum, frames->list) {
        const Frame *frame = sum->key;
        size_t place = (size_t)(sums_find(totals, frame->function) - totals->list.at);
        uint64_t weight = frame->line ? sum->amount.weight + 2 : 1;
        if (weight <= heaviest[place])
            continue;
        heaviest[place] = weight;
        functions->at[place].place.file = frame->file;
        functions->at[place].place.line = frame->line;
    }
    free(heaviest);
}

typedef struct {
    Sums totals, selves, frames;
    VEC(const Frame *) firsts; /* of each total's function */
} FunctionSums;

static void add_up(FunctionSums *sums, const Profile *profile) {
    VEC_EACH (const Sighting, sighting, profile->sightings) {
        const Stack *stack = sighting->stack;
        for (size_t depth = stack->depth; depth--;) {
            const Frame *frame = stack_frame(stack, depth);
            if (depth + 1 == stack->depth)
                sums_add(&sums->selves, frame->function, sighting);
            if (sums_add(&sums->totals, frame->function, sighting) && frame->file.n)
                sums_add(&sums->frames, frame, sighting);
            if (sums->firsts.n < sums->totals.list.n)
                VEC_PUSH(sums->firsts, frame);
        }
    }
}

TopFunctions top_functions_of(Classifier *classifier, const Work *work) {
    FunctionSums sums = {0};
    add_up(&sums, &work->own);
    add_up(&sums, &work->idle);
    TopFunctions functions = {0};
    for (size_t i = 0; i < sums.firsts.n; i++) {
        const Frame *first = sums.firsts.at[i];
        const Sum *self = sums_find(&sums.selves, first->function);
        TopFunction function = {.place = suspect_at(first->function, NULL),
                                .code = classifier_code(classifier, first),
                                .self = self ? self->amount : (Amount){0},
                                .order = i};
        function.place.amount = sums.totals.list.at[i].amount;
        VEC_PUSH(functions, function);
    }
    place_functions(&functions, &sums.totals, &sums.frames);
    VEC_SORT(functions, heavier_first);
    free(sums.firsts.at);
    sums_free(&sums.totals);
    sums_free(&sums.selves);
    sums_free(&sums.frames);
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
