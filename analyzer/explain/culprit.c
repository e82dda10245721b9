#include "analyzer/explain/culprit.h"

#include "analyzer/explain/sums.h"

static const Function *function_at(const Sighting *sighting, size_t depth) {
    return stack_function(sighting->stack, depth);
}

static Sums app_totals(Classifier *classifier, const Profile *profile) {
    Sums totals = {0};
    VEC_EACH (const Sighting, sighting, profile->sightings)
        for (size_t depth = 0; depth < sighting->stack->depth; depth++)
            if (classifier_code_at(classifier, sighting->stack, depth) == CODE_APP)
                sums_add(&totals, function_at(sighting, depth), sighting);
    return totals;
}

/* For each function that has enough: its weight, times how many others of them were below it. */
static double *weigh_heights(Classifier *classifier, const Profile *profile, const Sums *totals,
                             uint64_t least_weight) {
    double *heights = mem_zeroed(totals->list.n, sizeof *heights);
    Sums seen = {0};
    VEC_EACH (const Sighting, sighting, profile->sightings) {
        size_t below = 0;
        for (size_t depth = sighting->stack->depth; depth--;) {
            if (classifier_code_at(classifier, sighting->stack, depth) != CODE_APP)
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

const Function *culprit_with_at_least(Classifier *classifier, const Profile *profile,
                                      uint64_t least_weight) {
    Sums totals = app_totals(classifier, profile);
    double *heights = weigh_heights(classifier, profile, &totals, least_weight);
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

const Function *culprit_find(Classifier *classifier, const Profile *profile) {
    return culprit_with_at_least(classifier, profile, (profile->total.weight + 1) / 2);
}

ClassShare class_heaviest(Classifier *classifier, const Profile *profile,
                          bool tries_builtin_on_any_thread) {
    Sums sums = {0};
    VEC_EACH (const Sighting, sighting, profile->sightings) {
        const StackClass *class =
            classifier_class(classifier, sighting, tries_builtin_on_any_thread);
        if (class)
            sums_add(&sums, class, sighting);
    }
    Sum largest = sums_heaviest(&sums);
    sums_free(&sums);
    return (ClassShare){largest.key, largest.amount.weight};
}

ClassShare class_with_half(Classifier *classifier, const Profile *profile) {
    ClassShare heaviest = class_heaviest(classifier, profile, true);
    return heaviest.weight * 2 < profile->total.weight ? (ClassShare){0} : heaviest;
}

bool class_is_mostly_outside(Classifier *classifier, const Profile *profile,
                             const StackClass *class, const Function *function) {
    if (!class || !function)
        return false;
    Amount inside = {0}, outside = {0};
    VEC_EACH (const Sighting, sighting, profile->sightings)
        if (classifier_class(classifier, sighting, true) == class)
            amount_add(stack_has(sighting->stack, function) ? &inside : &outside, sighting->amount);
    return outside.weight > inside.weight;
}

Suspect suspect_at(const Function *function, const Frame *frame) {
    return (Suspect){.function = function->symbol,
                     .image = function->image->name,
                     .file = frame ? frame->file : (Str){0},

                     .line = frame ? frame->line : 0,
                     .lacks_symbol = function->lacks_symbol};
}

/* Where the app function's innermost frame is, or the stack's depth. */
static size_t innermost(Classifier *classifier, const Sighting *sighting,
                        const Function *function) {
    for (size_t depth = sighting->stack->depth; depth--;)
        if (classifier_code_at(classifier, sighting->stack, depth) == CODE_APP &&
            function_at(sighting, depth) == function)
            return depth;
    return sighting->stack->depth;
}

/* The system function that the frame at `depth` called, through any stubs; or NULL. */
static const Function *system_callee(Classifier *classifier, const Sighting *sighting,
                                     size_t depth) {
    while (++depth < sighting->stack->depth) {
        CodeKind kind = classifier_code_at(classifier, sighting->stack, depth);
        if (kind != CODE_PLUMBING)
            return kind == CODE_SYSTEM ? function_at(sighting, depth) : NULL;
    }
    return NULL;
}

static Blame blame_function(Classifier *classifier, const Profile *profile,
                            const Function *function) {
    Sums lines = {0}, calls = {0};
    Amount amount = {0};
    const Frame *with_file = NULL;
    VEC_EACH (const Sighting, sighting, profile->sightings) {
        size_t depth = innermost(classifier, sighting, function);
        if (depth == sighting->stack->depth)
            continue;
        const Frame *frame = stack_frame(sighting->stack, depth);
        const Function *callee = system_callee(classifier, sighting, depth);
        amount_add(&amount, sighting->amount);
        if (frame->line)
            sums_add(&lines, frame, sighting);
        else if (frame->file.n)
            with_file = frame;
        if (callee)
            sums_add(&calls, callee, sighting);
    }
    Sum call = sums_heaviest(&calls);
    const Function *called = call.key;
    Blame blame = {
        .culprit = suspect_at(function, lines.list.n ? sums_heaviest(&lines).key : with_file),
        .call = called ? called->symbol : (Str){0},
        .is_mostly_in_call =
            called && !called->lacks_symbol && call.amount.weight * 2 >= amount.weight,
    };
    blame.culprit.amount = amount;
    sums_free(&lines);
    sums_free(&calls);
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
    for (Sum next; blame->nearest_count < MOST_NEAREST && (next = sums_heaviest(&nearest)).key;) {
        Suspect *suspect = &blame->nearest[blame->nearest_count++];
        *suspect = blame_function(classifier, profile, next.key).culprit;
        suspect->amount = next.amount;
        nearest.list.at[sums_find(&nearest, next.key) - nearest.list.at].amount = (Amount){0};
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
    for (size_t i = 0; i < blame.nearest_count; i++)
        blame.nearest[i].share = share_of(blame.nearest[i].amount.weight, whole_weight);
    return blame;
}
