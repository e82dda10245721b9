/* Says whose code each frame is, and whether a sighting waits. It works each distinct frame and
 * stack out once, so use it only after the inputs are loaded. */
#pragma once

#include "analyzer/explain/app_code.h"

/* Zeroed is not known yet. */
typedef struct {
    uint8_t code;      /* a CodeKind */
    uint8_t wait;      /* the first that it fits, counted from 1; or 0 */
    bool blocks;       /* by that wait's symbols, or a later one's */
    bool has_activity; /* whether the next is known */
    uint16_t activity; /* counted from 1; or 0 */
    uint16_t roles;    /* bit N: it has role N, of those that loops and threads have */
    uint16_t classes;  /* bit N: it fits built-in class N */
} FrameFacts;

typedef struct {
    bool is_known;
    bool is_waiting, is_loop_wait;
    bool is_idle, is_parked;
    bool is_in_pool, is_in_loop;
    uint8_t wait;         /* counted from 1; 0 for none */
    uint32_t first_named; /* the frames before it are never named */
    uint64_t classes;     /* bit N: its frames fit class N */
} StackFacts;

/* Zeroed but for the first two is ready. */
typedef struct {
    StackStore *store;
    Guide guide;

    AppTraits traits;
    bool is_ready;
    VEC(StackFacts) by_stack;
    VEC(FrameFacts) by_frame, by_function;
} Classifier;

void classifier_free(Classifier *classifier);
const Knowledge *classifier_knowledge(Classifier *classifier);
/* The rule file's, or else the built-in ones. */
const StackClasses *classifier_classes(Classifier *classifier);

FrameFacts classifier_learn_frame(Classifier *classifier, const Frame *frame);
const StackFacts *classifier_learn_stack(Classifier *classifier, const Stack *stack);

/* Once it knows the answer it does not touch the frame, which is seldom in the cache. */
static inline FrameFacts classifier_frame(Classifier *classifier, const Stack *stack,
                                          size_t depth) {
    FrameIndex frame = stack->frames[depth];
    if (frame < classifier->by_frame.n && classifier->by_frame.at[frame].code != CODE_UNTRIED)
        return classifier->by_frame.at[frame];
    return classifier_learn_frame(classifier, stack_frame(stack, depth));
}
/* It is valid until the classifier sees another stack. */
static inline const StackFacts *classifier_stack(Classifier *classifier, const Stack *stack) {
    if (stack->index < classifier->by_stack.n && classifier->by_stack.at[stack->index].is_known)
        return &classifier->by_stack.at[stack->index];
    return classifier_learn_stack(classifier, stack);
}

/* Of the function, wherever it is called. */
static inline CodeKind classifier_code(Classifier *classifier, const Frame *frame) {
    return (CodeKind)classifier_learn_frame(classifier, frame).code;
}
/* Of one frame of a stack, which is not named either if it only started the event loop. */
static inline CodeKind classifier_code_at(Classifier *classifier, const Stack *stack,
                                          size_t depth) {
    CodeKind code = (CodeKind)classifier_frame(classifier, stack, depth).code;
    bool is_outside =
        code != CODE_SYSTEM && depth < classifier_stack(classifier, stack)->first_named;
    return is_outside ? CODE_PLUMBING : code;
}
/* It may be file work or a wait, so it cannot be called plain running. */
static inline bool is_unnamed_system_call(const Function *function) {
    return function->lacks_symbol && str_starts(function->image->name, "libsystem_kernel");
}
static inline bool frame_has_role(FrameFacts frame, Role role) {
    return frame.roles >> role & 1;
}

/* It has nothing to do: it waits in its outermost run loop, or for its pool's next job. */
bool classifier_is_idle(Classifier *classifier, const Sighting *sighting);
/* It is idle or blocked. */
bool classifier_is_waiting(Classifier *classifier, const Sighting *sighting);
/* What it is blocked in; NULL if it runs, or nothing is known of its wait. */
const Known *classifier_wait(Classifier *classifier, const Sighting *sighting);
/* Whether it has a function that can be blamed: the app's or, given CODE_LIBRARY, a library's too.
 */
bool classifier_has_code(Classifier *classifier, const Stack *stack, CodeKind least);

/* The depth of a function's innermost frame that can be blamed; the stack's own if there is none.
 */
size_t classifier_find(Classifier *classifier, const Stack *stack, const Function *function);
