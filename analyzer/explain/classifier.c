#include "analyzer/explain/classifier.h"

void classifier_free(Classifier *classifier) {
    free(classifier->by_stack.at);
    free(classifier->by_frame.at);
    free(classifier->by_function.at);
}

const Knowledge *classifier_knowledge(Classifier *classifier) {
    if (!classifier->is_ready) {
        knowledge_load(classifier->guide.knowledge);
        classifier->traits = app_traits_of(&classifier->guide, classifier->store);
        classifier->is_ready = true;
    }
    return classifier->guide.knowledge;
}

const StackClasses *classifier_classes(Classifier *classifier) {
    return classifier->guide.classes.n ? &classifier->guide.classes
                                       : &classifier_knowledge(classifier)->stack_classes;
}

static FrameFacts facts_of_function(Classifier *classifier, const Function *function) {
    const Knowledge *knowledge = classifier_knowledge(classifier);
    FrameFacts facts = {
        .code = (uint8_t)function_code(&classifier->guide, classifier->traits, function)};
    for (Role role = 0; role <= ROLE_ITERATOR; role++)
        facts.roles |= (uint16_t)(knowledge_says(knowledge, role, function) << role);
    for (size_t i = 0; i < knowledge->classes.n; i++)
        facts.classes |= (uint16_t)(pattern_fits(&knowledge->classes.at[i].pattern, function) << i);
    for (size_t i = knowledge->waits.n; i--;) {
        const Known *wait = &knowledge->waits.at[i];
        bool blocks = pattern_fits(&wait->pattern, function);
        facts.blocks |= blocks;
        if (blocks || pattern_fits(&wait->under, function))
            facts.wait = (uint8_t)(i + 1);
    }
    return facts;
}

FrameFacts classifier_learn_frame(Classifier *classifier, const Frame *frame) {
    FrameFacts *facts = VEC_SLOT(classifier->by_function, frame->function->index);
    if (facts->code == CODE_UNTRIED)
        *facts = facts_of_function(classifier, frame->function);
    *VEC_SLOT(classifier->by_frame, frame->index) = *facts;
    return *facts;
}

/* What waits for the main thread does much else too, so it counts only right above a wait. */
static bool is_of_wait(Classifier *classifier, const Stack *stack, size_t depth) {
    FrameFacts frame = classifier_frame(classifier, stack, depth);
    if (!frame.wait || frame.blocks)
        return frame.blocks;
    return depth + 1 < stack->depth &&
           (!classifier_knowledge(classifier)->waits.at[frame.wait - 1].is_for_main ||
            classifier_frame(classifier, stack, depth + 1).wait);
}

/* With no names, a thread that went straight from its entry to a wait for messages, and all in one
 * image, is in that image's own event loop. */
static bool is_nameless_loop(const Stack *stack, size_t caller) {
    const Function *last = stack_function(stack, caller);
    while (caller && stack_function(stack, caller)->lacks_symbol &&
           stack_function(stack, caller)->image == last->image)
        caller--;
    return last->lacks_symbol && last->image->name.n && caller < 2 &&
           !stack_function(stack, caller)->lacks_symbol;
}

/* Looks at the frames below the app's innermost, and below any call out of a loop or a queue. */
static void find_wait(Classifier *classifier, const Stack *stack, StackFacts *facts) {
    size_t depth = stack->depth;
    while (depth > 1 && is_unnamed_system_call(stack_function(stack, depth - 1)))
        depth--;
    facts->is_waiting = classifier_frame(classifier, stack, depth - 1).blocks;
    size_t caller = depth - 1;
    while (caller && frame_has_role(classifier_frame(classifier, stack, caller), ROLE_MESSAGE))
        caller--;
    facts->is_loop_wait =
        caller + 1 < stack->depth && (facts->is_waiting || depth < stack->depth) &&
        (frame_has_role(classifier_frame(classifier, stack, caller), ROLE_LOOP_WAIT) ||
         (depth == stack->depth && is_nameless_loop(stack, caller)));
    facts->is_waiting |= facts->is_loop_wait;
    while (depth--) {
        FrameFacts frame = classifier_frame(classifier, stack, depth);
        if (is_of_wait(classifier, stack, depth) && (!facts->wait || frame.wait < facts->wait))
            facts->wait = frame.wait;
        facts->is_parked |= facts->is_waiting && frame_has_role(frame, ROLE_PARKED);
        facts->is_idle |= facts->is_waiting && frame_has_role(frame, ROLE_DONE);
        if (!frame.wait && (frame.code == CODE_APP || frame_has_role(frame, ROLE_CALLOUT)))
            break;
    }
}

/* The frame under `start` is an entry point, unless it has a name and nothing below could have the
 * blame. */
static size_t count_entry_frames(Classifier *classifier, const Stack *stack) {
    if (!stack_is_rooted_at_start(stack) || stack->depth < 3)
        return 0;
    bool is_entry = stack_function(stack, 1)->lacks_symbol;
    for (size_t depth = 2; !is_entry && depth < stack->depth; depth++) {
        FrameFacts frame = classifier_frame(classifier, stack, depth);
        is_entry = frame.code == CODE_APP || frame_has_role(frame, ROLE_LOOP);
    }
    return is_entry ? 2 : 0;
}

static void find_loops(Classifier *classifier, const Stack *stack, StackFacts *facts) {
    size_t outermost = stack->depth;
    size_t turns = 0;
    bool is_nested = false;
    bool has_called_out = !facts->is_loop_wait;
    for (size_t depth = 0; depth < stack->depth; depth++) {
        FrameFacts frame = classifier_frame(classifier, stack, depth);
        facts->classes |= frame.classes;
        facts->is_in_pool |= frame_has_role(frame, ROLE_POOL);
        turns += frame_has_role(frame, ROLE_LOOP_TURN);
        bool nests = turns > 1 || frame_has_role(frame, ROLE_CALLOUT);
        is_nested |= nests;
        has_called_out |= nests && depth > outermost;
        if (frame_has_role(frame, ROLE_LOOP) && !is_nested)
            outermost = MIN_OF(outermost, depth);
    }
    facts->is_idle |= facts->is_loop_wait && !is_nested;
    facts->is_idle |= facts->is_in_pool && stack->depth == 1; /* it has yet to get a job */
    facts->is_in_loop = outermost < stack->depth;
    size_t outside = facts->is_in_loop && has_called_out ? outermost : 0;
    facts->first_named = (uint32_t)MAX_OF(outside, count_entry_frames(classifier, stack));
}

static bool frames_fit(StackStore *store, const StackClass *class, const Stack *stack) {
    size_t from = 0;
    VEC_EACH (Regex *const, pattern, class->frames) {
        from = stack_find(stack, from, stack_store_matcher(store, *pattern)) + 1;
        if (from > stack->depth)
            return false;
    }
    return true;
}

const StackFacts *classifier_learn_stack(Classifier *classifier, const Stack *stack) {
    StackFacts facts = {.is_known = true};
    if (stack->depth) {
        find_wait(classifier, stack, &facts);
        find_loops(classifier, stack, &facts);
    }
    const StackClasses *classes = &classifier->guide.classes;
    if (classes->n)
        facts.classes = 0;
    for (size_t i = 0; i < classes->n; i++)
        facts.classes |= (uint64_t)frames_fit(classifier->store, &classes->at[i], stack) << i;
    StackFacts *kept = VEC_SLOT(classifier->by_stack, stack->index);
    *kept = facts;
    return kept;
}

bool classifier_is_idle(Classifier *classifier, const Sighting *sighting) {
    const StackFacts *facts = classifier_stack(classifier, sighting->stack);
    return facts->is_idle || (facts->is_parked && !sighting->thread->is_main);
}

bool classifier_is_waiting(Classifier *classifier, const Sighting *sighting) {
    return sighting->is_blocked || classifier_stack(classifier, sighting->stack)->is_waiting;
}

const Known *classifier_wait(Classifier *classifier, const Sighting *sighting) {
    size_t wait = classifier_stack(classifier, sighting->stack)->wait;
    if (!wait || !classifier_is_waiting(classifier, sighting))
        return NULL;
    return &classifier_knowledge(classifier)->waits.at[wait - 1];
}

bool classifier_has_code(Classifier *classifier, const Stack *stack, CodeKind least) {
    for (size_t depth = stack->depth; depth--;)
        if (classifier_code_at(classifier, stack, depth) >= least)
            return true;
    return false;
}

size_t classifier_find(Classifier *classifier, const Stack *stack, const Function *function) {
    size_t first = classifier_stack(classifier, stack)->first_named;
    for (size_t depth = stack->depth; function && depth-- > first;)
        if (code_is_named((CodeKind)classifier_frame(classifier, stack, depth).code) &&
            stack_function(stack, depth) == function)
            return depth;
    return stack->depth;
}
