#include "analyzer/explain/doing.h"

static bool applies(Classifier *classifier, const Known *known, const Sighting *sighting) {
    const Stack *stack = sighting->stack;
    switch (known->when) {
    case WHEN_RUNNING:
        return stack->depth && !classifier_is_waiting(classifier, sighting) &&
               !is_unnamed_system_call(stack_function(stack, stack->depth - 1));
    case WHEN_WAITING: return classifier_is_waiting(classifier, sighting);
    case WHEN_LOOP_WAIT: return classifier_stack(classifier, stack)->is_loop_wait;
    case WHEN_NO_LOOP_WAIT: return !classifier_stack(classifier, stack)->is_loop_wait;
    case WHEN_ALWAYS: break;
    }
    return true;
}

/* The depth from which frames count as the culprit's own; 0 if it is not in the stack. */
static size_t culprit_depth(Classifier *classifier, const Stack *stack, const Function *culprit) {
    size_t depth = classifier_find(classifier, stack, culprit);
    return depth < stack->depth ? depth : 0;
}

static const StackClass *builtin_class(Classifier *classifier, const Sighting *sighting,
                                       const Function *culprit) {
    const Knowledge *knowledge = classifier_knowledge(classifier);
    const Stack *stack = sighting->stack;
    VEC_EACH (const StackClass, class, knowledge->stack_classes)
        if (sighting->thread->bytes_per_sample && str_is(class->name, "file-io"))
            return class;
    uint64_t anywhere = classifier_stack(classifier, stack)->classes;
    uint64_t below = 0;
    bool has_several = anywhere & (anywhere - 1);
    for (size_t depth = has_several ? culprit_depth(classifier, stack, culprit) : stack->depth;
         depth < stack->depth; depth++)
        below |= classifier_frame(classifier, stack, depth).classes;
    const uint64_t last_resort = UINT64_C(1) << (knowledge->classes.n - 1);
    const uint64_t rounds[] = {below, anywhere, last_resort};
    for (size_t round = 0; round < COUNT_OF(rounds); round++)
        for (size_t i = 0; rounds[round] >> i; i++)
            if ((rounds[round] >> i & 1) &&
                applies(classifier, &knowledge->classes.at[i], sighting))
                return &knowledge->stack_classes.at[i];
    return NULL;
}

const StackClass *classifier_class(Classifier *classifier, const Sighting *sighting,
                                   const Function *culprit, bool tries_builtin_on_any_thread) {
    const StackClasses *classes = &classifier->guide.classes;
    bool is_main = sighting->thread->is_main;
    if (!classes->n)
        return is_main || tries_builtin_on_any_thread ? builtin_class(classifier, sighting, culprit)
                                                      : NULL;
    uint64_t fitting = classifier_stack(classifier, sighting->stack)->classes;
    for (size_t i = 0; i < classes->n; i++)
        if ((fitting >> i & 1) && stack_class_fits_thread(&classes->at[i], is_main))
            return &classes->at[i];
    return NULL;
}

bool classifier_has_class_for_others(const Classifier *classifier) {
    VEC_EACH (const StackClass, class, classifier->guide.classes)
        if (class->thread != THREAD_MAIN)
            return true;
    return false;
}

/* Activities are many, so a function is tried only when a cause has it. */
static size_t activity_at(Classifier *classifier, const Stack *stack, size_t depth) {
    FrameFacts frame = classifier_frame(classifier, stack, depth);
    if (frame.has_activity || frame.code == CODE_APP)
        return frame.activity;
    const Function *function = stack_function(stack, depth);
    FrameFacts *facts = &classifier->by_function.at[function->index];
    KnownList activities = classifier_knowledge(classifier)->activities;
    for (size_t i = 0; !facts->has_activity && !facts->activity && i < activities.n; i++)
        if (pattern_fits(&activities.at[i].pattern, function))
            facts->activity = (uint16_t)(i + 1);
    facts->has_activity = true;
    classifier->by_frame.at[stack->frames[depth]] = *facts;
    return facts->activity;
}

/* Whether a loop at that depth is the one that waits, and has not called out to other work. */
static bool is_innermost_loop(Classifier *classifier, const Stack *stack, size_t depth) {
    size_t activity = activity_at(classifier, stack, depth);
    while (++depth < stack->depth) {
        FrameFacts frame = classifier_frame(classifier, stack, depth);
        if ((frame.code == CODE_APP || frame_has_role(frame, ROLE_CALLOUT)) &&
            activity_at(classifier, stack, depth) != activity)
            return false;
    }
    return true;
}

static const Known *activity_between(Classifier *classifier, const Sighting *sighting, size_t from,
                                     size_t to, size_t *found_at) {
    const Known *all = classifier_knowledge(classifier)->activities.at;
    const Known *first = NULL;
    for (size_t depth = from; depth < to; depth++) {
        size_t number = activity_at(classifier, sighting->stack, depth);
        if (!number || (first && first <= &all[number - 1]) ||
            !applies(classifier, &all[number - 1], sighting))
            continue;
        if (all[number - 1].when == WHEN_LOOP_WAIT &&
            !is_innermost_loop(classifier, sighting->stack, depth))
            continue;
        first = &all[number - 1];
        *found_at = depth;
    }
    return first;
}

const Known *classifier_activity(Classifier *classifier, const Sighting *sighting,
                                 const Function *culprit, size_t *depth) {
    size_t from = culprit_depth(classifier, sighting->stack, culprit);
    const Known *below =
        activity_between(classifier, sighting, from, sighting->stack->depth, depth);
    return below ? below : activity_between(classifier, sighting, 0, from, depth);
}
