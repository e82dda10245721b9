#include "analyzer/explain/path.h"

#include "analyzer/explain/sums.h"

enum { NEAREST_CALLERS = 2, OUTER_SYSTEM_FRAMES = 2 };

/* Depths in one stack, in rising order. */
typedef struct {
    size_t at[LONGEST_PATH];
    size_t n;
} Depths;

static void depths_add(Depths *depths, size_t depth) {
    size_t place = 0;
    while (place < depths->n && depths->at[place] < depth)
        place++;
    if (depths->n == LONGEST_PATH || (place < depths->n && depths->at[place] == depth))
        return;
    memmove(&depths->at[place + 1], &depths->at[place], (depths->n++ - place) * sizeof depth);
    depths->at[place] = depth;
}

Suspect suspect_in(Classifier *classifier, const Stack *stack, size_t depth) {
    Suspect suspect = suspect_at(stack_function(stack, depth), stack_frame(stack, depth));
    suspect.code = classifier_code_at(classifier, stack, depth);
    return suspect;
}

const Sighting *heaviest_with(Classifier *classifier, const Profile *profile,
                              const Function *function) {
    const Sighting *heaviest = NULL;
    VEC_EACH (const Sighting, sighting, profile->sightings)
        if ((!heaviest || sighting->amount.weight > heaviest->amount.weight) &&
            (!function ||
             classifier_find(classifier, sighting->stack, function) < sighting->stack->depth))
            heaviest = sighting;
    return heaviest;
}

static bool is_called(const Stack *stack, size_t depth, Str name) {
    return depth < stack->depth && str_eq(stack_function(stack, depth)->symbol, name);
}

enum { FITS_CALL = 1, FITS_LIBRARY = 2, FITS_CALLER = 4, FITS_ACTIVITY = 8, FITS_ALL = 15 };

/* How well a stack with the culprit at `depth` agrees with what is said of the whole profile. */
static unsigned agreement(Classifier *classifier, const Stack *stack, size_t depth,
                          const Blame *blame) {
    Callees callees = callees_of(classifier, stack, depth);
    unsigned fits = 0;
    if (!blame->caller_count ||
        is_called(stack, caller_of(classifier, stack, depth), blame->callers[0].function))
        fits |= FITS_CALLER;
    if (!blame->library_call.n || is_called(stack, callees.library, blame->library_call))
        fits |= FITS_LIBRARY;
    if (!blame->is_mostly_in_call || is_called(stack, callees.system, blame->call))
        fits |= FITS_CALL;
    return fits;
}

/* The heaviest of those that agree best. */
static const Sighting *find_typical(Classifier *classifier, const Profile *profile,
                                    const Function *culprit, const Blame *blame,
                                    const Known *activity) {
    const Sighting *best = NULL;
    unsigned best_fit = 0;
    VEC_EACH (const Sighting, sighting, profile->sightings) {
        bool is_heavier = !best || sighting->amount.weight > best->amount.weight;
        if (best_fit == FITS_ALL && !is_heavier)
            continue;
        size_t depth = classifier_find(classifier, sighting->stack, culprit);
        if (culprit && depth == sighting->stack->depth)
            continue;
        unsigned fit = culprit ? agreement(classifier, sighting->stack, depth, blame)
                               : FITS_ALL - FITS_ACTIVITY;
        if (!activity || classifier_activity(classifier, sighting, culprit, &depth) == activity)
            fit |= FITS_ACTIVITY;
        if (fit > best_fit || (fit == best_fit && is_heavier)) {
            best = sighting;
            best_fit = fit;
        }
    }
    return best;
}

static void add_around_culprit(Depths *depths, Classifier *classifier, const Stack *stack,
                               size_t culprit, const Blame *blame) {
    depths_add(depths, culprit);
    size_t caller = caller_of(classifier, stack, culprit);
    for (size_t count = 0; caller < stack->depth; count++) {
        size_t next = caller_of(classifier, stack, caller);
        if (count < NEAREST_CALLERS || next == stack->depth)
            depths_add(depths, caller);
        caller = next;
    }
    Callees callees = callees_of(classifier, stack, culprit);
    if (is_called(stack, callees.library, blame->library_call))
        depths_add(depths, callees.library);
    if (blame->is_mostly_in_call && is_called(stack, callees.system, blame->call))
        depths_add(depths, callees.system);
}

static bool says_something(Classifier *classifier, const Stack *stack, size_t depth) {
    FrameFacts frame = classifier_frame(classifier, stack, depth);
    const Function *function = stack_function(stack, depth);
    return classifier_code_at(classifier, stack, depth) != CODE_PLUMBING &&
           !function->lacks_symbol &&
           (frame.wait || !frame.roles || frame.roles == 1U << ROLE_ITERATOR) &&
           !str_starts(function->symbol, "__CFRunLoop") &&
           (!depth || function != stack_function(stack, depth - 1));
}

/* Of the frames that half of the profile has: the outermost few, and then the innermost. */
static void add_common_frames(Depths *depths, Classifier *classifier, const Profile *profile,
                              const Stack *stack) {
    Sums totals = {0};
    VEC_EACH (const Sighting, sighting, profile->sightings)
        for (size_t depth = classifier_stack(classifier, sighting->stack)->first_named;
             depth < sighting->stack->depth; depth++)
            sums_add(&totals, stack_function(sighting->stack, depth), sighting);
    VEC(size_t) common = {0};
    for (size_t depth = classifier_stack(classifier, stack)->first_named; depth < stack->depth;
         depth++) {
        if (frame_has_role(classifier_frame(classifier, stack, depth), ROLE_LOOP_TURN) &&
            !classifier_stack(classifier, stack)->is_loop_wait)
            common.n = 0; /* what only leads to the loop says nothing of its work */
        if (sums_find(&totals, stack_function(stack, depth))->amount.weight * 2 >=
                profile->total.weight &&
            says_something(classifier, stack, depth))
            VEC_PUSH(common, depth);
    }
    for (size_t i = 0; i < MIN_OF(common.n, (size_t)OUTER_SYSTEM_FRAMES); i++)
        depths_add(depths, common.at[i]);
    while (common.n)
        depths_add(depths, common.at[--common.n]);
    free(common.at);
    sums_free(&totals);
}

CallPath path_of(Classifier *classifier, const Profile *profile, const Function *culprit,
                 const Blame *blame, const Known *activity) {
    const Sighting *typical = find_typical(classifier, profile, culprit, blame, activity);
    if (!typical)
        return (CallPath){0};
    const Stack *stack = typical->stack;
    Depths depths = {0};
    size_t depth;
    if (activity && classifier_activity(classifier, typical, culprit, &depth) == activity)
        depths_add(&depths, depth);
    depth = classifier_find(classifier, stack, culprit);
    if (culprit)
        add_around_culprit(&depths, classifier, stack, depth, blame);
    else
        add_common_frames(&depths, classifier, profile, stack);
    Suspect frames[LONGEST_PATH];
    memset(frames, 0, sizeof frames); /* so that equal paths are equal bytes */
    for (size_t i = 0; i < depths.n; i++) {
        const Frame *frame = stack_frame(stack, depths.at[i]);
        CodeKind code = classifier_code_at(classifier, stack, depths.at[i]);
        frames[i].function = frame->function->symbol;
        frames[i].image = frame->function->image->name;
        frames[i].file = depths.at[i] == depth ? blame->culprit.file : frame->file;
        frames[i].line = depths.at[i] == depth ? blame->culprit.line : frame->line;
        frames[i].code = code == CODE_PLUMBING ? CODE_LIBRARY : code;
    }
    return (CallPath){stack_store_copy(classifier->store, frames, depths.n * sizeof *frames),
                      depths.n};
}
