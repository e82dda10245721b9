#include "analyzer/explain/culprit.h"

#include "analyzer/explain/sums.h"

static const Function *function_at(const Sighting *sighting, size_t depth) {
    return stack_function(sighting->stack, depth);
}

static Sums totals_of(Classifier *classifier, const Profile *profile, CodeKind code) {
    Sums totals = {0};
    VEC_EACH (const Sighting, sighting, profile->sightings) {
        const Stack *stack = sighting->stack;
        for (size_t depth = classifier_stack(classifier, stack)->first_named; depth < stack->depth;
             depth++)
            if (classifier_frame(classifier, stack, depth).code == code)
                sums_add(&totals, function_at(sighting, depth), sighting);
    }
    return totals;
}

/* For each function that has enough: its weight, times how many others of them were below it. */
static double *weigh_heights(Classifier *classifier, const Profile *profile, const Sums *totals,
                             CodeKind code, uint64_t least_weight) {
    double *heights = mem_zeroed(totals->list.n, sizeof *heights);
    Sums seen = {0};
    VEC_EACH (const Sighting, sighting, profile->sightings) {
        size_t below = 0;
        size_t first = classifier_stack(classifier, sighting->stack)->first_named;
        for (size_t depth = sighting->stack->depth; depth-- > first;) {
            if (classifier_frame(classifier, sighting->stack, depth).code != code)
                continue;
            const Sum *total = sums_find(totals, function_at(sighting, depth));
            if (!total || total->amount.weight < least_weight ||
                !sums_add(&seen, total->key, sighting))
                continue;
            heights[total - totals->list.at] += (double)below * (double)sighting->amount.weight;
            below++;
        }
    }
    sums_free(&seen);
    return heights;
}

static const Function *innermost_with(Classifier *classifier, const Profile *profile, CodeKind code,
                                      uint64_t least_weight) {
    Sums totals = totals_of(classifier, profile, code);
    double *heights = weigh_heights(classifier, profile, &totals, code, least_weight);
    const Sum *lowest = NULL;
    double lowest_height = 0;
    for (size_t i = 0; i < totals.list.n; i++) {
        const Sum *total = &totals.list.at[i];
        if (!total->amount.weight || total->amount.weight < least_weight)
            continue;
        double height = heights[i] / (double)total->amount.weight;
        if (lowest && (height > lowest_height ||
                       (height == lowest_height && total->amount.weight >= lowest->amount.weight)))
            continue;
        lowest = total;
        lowest_height = height;
    }
    const Function *culprit = lowest ? lowest->key : NULL;
    free(heights);
    sums_free(&totals);
    return culprit;
}

const Function *culprit_with_at_least(Classifier *classifier, const Profile *profile,
                                      uint64_t least_weight) {
    const Function *culprit = innermost_with(classifier, profile, CODE_APP, least_weight);
    return culprit ? culprit : innermost_with(classifier, profile, CODE_LIBRARY, least_weight);
}

const Function *culprit_find(Classifier *classifier, const Profile *profile) {
    return culprit_with_at_least(classifier, profile, (profile->total.weight + 1) / 2);
}

static ClassShare weigh_classes(Classifier *classifier, const Profile *profile,
                                const Function *culprit, bool tries_builtin_on_any_thread) {
    Sums sums = {0};
    VEC_EACH (const Sighting, sighting, profile->sightings) {
        const StackClass *class =
            classifier_class(classifier, sighting, culprit, tries_builtin_on_any_thread);
        if (class)
            sums_add(&sums, class, sighting);
    }
    Sum largest = sums_heaviest(&sums);
    sums_free(&sums);
    return (ClassShare){largest.key, largest.amount.weight};
}

ClassShare class_heaviest(Classifier *classifier, const Profile *profile) {
    return weigh_classes(classifier, profile, NULL, false);
}

ClassShare class_with_half(Classifier *classifier, const Profile *profile,
                           const Function *culprit) {
    ClassShare heaviest = weigh_classes(classifier, profile, culprit, true);
    return heaviest.weight * 2 < profile->total.weight ? (ClassShare){0} : heaviest;
}

/* It frees the sums. */
static const void *key_with_half(Sums *sums, uint64_t whole_weight) {
    Sum heaviest = sums_heaviest(sums);
    sums_free(sums);
    return heaviest.amount.weight * 2 >= whole_weight ? heaviest.key : NULL;
}

const Known *activity_with_half(Classifier *classifier, const Profile *profile,
                                const Function *culprit) {
    Sums sums = {0};
    uint64_t without = 0;
    VEC_EACH (const Sighting, sighting, profile->sightings) {
        size_t depth;
        const Known *activity = classifier_activity(classifier, sighting, culprit, &depth);
        if (activity && (!culprit || classifier_find(classifier, sighting->stack, culprit) <
                                         sighting->stack->depth))
            sums_add(&sums, activity, sighting);
        else
            without += sighting->amount.weight;
        if (without * 2 > profile->total.weight)
            break;
    }
    return key_with_half(&sums, profile->total.weight);
}

const Known *wait_with_half(Classifier *classifier, const Profile *profile) {
    Sums sums = {0};
    VEC_EACH (const Sighting, sighting, profile->sightings) {
        const Known *wait = classifier_wait(classifier, sighting);
        if (wait)
            sums_add(&sums, wait, sighting);
    }
    return key_with_half(&sums, profile->total.weight);
}

bool class_is_mostly_outside(Classifier *classifier, const Profile *profile,
                             const StackClass *class, const Function *function) {
    if (!class || !function)
        return false;
    Amount inside = {0}, outside = {0};
    VEC_EACH (const Sighting, sighting, profile->sightings)
        if (classifier_class(classifier, sighting, function, true) == class)
            amount_add(stack_has(sighting->stack, function) ? &inside : &outside, sighting->amount);
    return outside.weight > inside.weight;
}

Suspect suspect_at(const Function *function, const Frame *frame) {
    return (Suspect){.function = function->symbol,
                     .image = function->image->name,
                     .file = frame ? frame->file : (Str){0},

                     .line = frame ? frame->line : 0,
                     .lacks_symbol = function->lacks_symbol,
                     .build = uuid_hash(function->uuid)};
}

size_t caller_of(Classifier *classifier, const Stack *stack, size_t depth) {
    const Function *callee = stack_function(stack, depth);
    while (depth--)
        if (classifier_code_at(classifier, stack, depth) == CODE_APP &&
            stack_function(stack, depth) != callee)
            return depth;
    return stack->depth;
}

Callees callees_of(Classifier *classifier, const Stack *stack, size_t depth) {
    Callees callees = {stack->depth, stack->depth};
    bool is_app = classifier_code_at(classifier, stack, depth) == CODE_APP;
    while (++depth < stack->depth) {
        CodeKind code = classifier_code_at(classifier, stack, depth);
        if (code == CODE_LIBRARY && is_app)
            callees.library = MIN_OF(callees.library, depth);
        if (code == CODE_SYSTEM)
            callees.system = depth;
        if (code == CODE_SYSTEM || code == CODE_APP)
            break;
    }
    return callees;
}

/* What the stacks that have one function say of it. */
typedef struct {
    Amount amount;
    const Frame *any;
    Sums lines, library_calls, calls, callers, caller_lines;
} Surroundings;

static void add_function(Sums *sums, const Sighting *sighting, size_t depth) {
    if (depth < sighting->stack->depth)
        sums_add(sums, function_at(sighting, depth), sighting);
}

static void look_around(Surroundings *around, Classifier *classifier, const Sighting *sighting,
                        size_t depth) {
    const Stack *stack = sighting->stack;
    const Frame *frame = stack_frame(stack, depth);
    amount_add(&around->amount, sighting->amount);
    if (frame->line)
        sums_add(&around->lines, frame, sighting);
    if (frame->file.n || !around->any)
        around->any = frame;
    Callees callees = callees_of(classifier, stack, depth);
    add_function(&around->library_calls, sighting, callees.library);
    add_function(&around->calls, sighting, callees.system);
    size_t caller = caller_of(classifier, stack, depth);
    add_function(&around->callers, sighting, caller);
    if (caller < stack->depth)
        sums_add(&around->caller_lines, stack_frame(stack, caller), sighting);
}

/* The heaviest, whose amount then becomes nothing; zeroed if none is left. */
static Sum take_heaviest(Sums *sums) {
    Sum heaviest = sums_heaviest(sums);
    if (heaviest.key)
        sums->list.at[sums_find(sums, heaviest.key) - sums->list.at].amount = (Amount){0};
    return heaviest;
}

/* Those that have a tenth of the function's time, each at its heaviest line. */
static void list_callers(Blame *blame, Surroundings *around) {
    while (blame->caller_count < MOST_CALLERS) {
        Sum caller = take_heaviest(&around->callers);
        if (!caller.key || caller.amount.weight * 10 < around->amount.weight)
            break;
        const Sum *line = NULL;
        VEC_EACH (const Sum, sum, around->caller_lines.list)
            if (((const Frame *)sum->key)->function == caller.key &&
                (!line || sum->amount.weight > line->amount.weight))
                line = sum;
        Suspect *suspect = &blame->callers[blame->caller_count++];
        *suspect = suspect_at(caller.key, line ? line->key : NULL);
        suspect->share = share_of(caller.amount.weight, around->amount.weight);
    }
}

static bool is_mostly_in(const Surroundings *around, Sum call) {
    return call.key && !((const Function *)call.key)->lacks_symbol &&
           call.amount.weight * 2 >= around->amount.weight;
}

static Blame blame_function(Classifier *classifier, const Profile *profile,
                            const Function *function) {
    Surroundings around = {0};
    VEC_EACH (const Sighting, sighting, profile->sightings) {
        size_t depth = classifier_find(classifier, sighting->stack, function);
        if (depth < sighting->stack->depth)
            look_around(&around, classifier, sighting, depth);
    }
    Sum call = sums_heaviest(&around.calls);
    Sum library_call = sums_heaviest(&around.library_calls);
    Blame blame = {
        .culprit = suspect_at(function,
                              around.lines.list.n ? sums_heaviest(&around.lines).key : around.any),
        .call = call.key ? ((const Function *)call.key)->symbol : (Str){0},
        .is_mostly_in_call = is_mostly_in(&around, call),
    };
    if (is_mostly_in(&around, library_call))
        blame.library_call = ((const Function *)library_call.key)->symbol;
    blame.culprit.amount = around.amount;
    blame.culprit.code = around.any ? classifier_code(classifier, around.any) : CODE_UNTRIED;
    list_callers(&blame, &around);
    sums_free(&around.lines);
    sums_free(&around.library_calls);
    sums_free(&around.calls);
    sums_free(&around.callers);
    sums_free(&around.caller_lines);
    return blame;
}

static void find_nearest(Classifier *classifier, const Profile *profile, Blame *blame) {
    Sums nearest = {0};
    VEC_EACH (const Sighting, sighting, profile->sightings) {
        size_t depth = sighting->stack->depth;
        while (depth && classifier_code_at(classifier, sighting->stack, depth - 1) != CODE_APP)
            depth--;
        if (depth)
            sums_add(&nearest, function_at(sighting, depth - 1), sighting);
    }
    for (Sum next; blame->nearest_count < MOST_NEAREST && (next = take_heaviest(&nearest)).key;) {
        Suspect *suspect = &blame->nearest[blame->nearest_count++];
        *suspect = blame_function(classifier, profile, next.key).culprit;
        suspect->amount = next.amount;
    }
    sums_free(&nearest);
}

static bool mostly_lacks_names(const Profile *profile) {
    uint64_t weight = 0;
    VEC_EACH (const Sighting, sighting, profile->sightings)
        if (stack_lacks_names(sighting->stack))
            weight += sighting->amount.weight;
    return weight * 2 > profile->total.weight;
}

static bool lacks_origins(const Profile *profile) {
    VEC_EACH (const Sighting, sighting, profile->sightings)
        for (size_t depth = 0; depth < sighting->stack->depth; depth++)
            if (function_at(sighting, depth)->image->name.n || function_at(sighting, depth)->file.n)
                return false;
    return true;
}

Blame culprit_blame(Classifier *classifier, const Profile *profile, const Function *culprit,
                    uint64_t whole_weight) {
    Blame blame = {0};
    if (culprit) {
        blame = blame_function(classifier, profile, culprit);
        blame.culprit.share = share_of(blame.culprit.amount.weight, whole_weight);
        blame.lacks_names = culprit->lacks_symbol;
        return blame;
    }
    find_nearest(classifier, profile, &blame);
    blame.lacks_names = mostly_lacks_names(profile);
    blame.lacks_origins = lacks_origins(profile);
    for (size_t i = 0; i < blame.nearest_count; i++)
        blame.nearest[i].share = share_of(blame.nearest[i].amount.weight, whole_weight);
    return blame;
}
