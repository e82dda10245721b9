/* Says of each sighting whether it is idle, waits, and which class it is in. It works each distinct
 * stack out once, so use it only after the inputs are loaded. */
#pragma once

#include "analyzer/explain/classes.h"
#include "analyzer/model/profile.h"

typedef struct {
    bool is_known;
    bool is_idle, is_waiting;
    uint64_t fitting_classes; /* bit N: its frames fit class N */
} StackFacts;

typedef enum { CODE_UNTRIED, CODE_SYSTEM, CODE_PLUMBING, CODE_APP } CodeKind;

/* Zeroed but for the first three is ready. */
typedef struct {
    StackStore *store;
    const StackClasses *classes;
    const StrList *app_images;

    VEC(StackFacts) by_stack;
    VEC(uint8_t) by_frame; /* of CodeKind */
} Classifier;

void classifier_free(Classifier *classifier);

/* CODE_PLUMBING is in the app's images, but is never blamed. */
CodeKind classifier_code(Classifier *classifier, const Frame *frame);
/* The same. Once it knows the answer it does not touch the frame, which is seldom in the cache. */
static inline CodeKind classifier_code_at(Classifier *classifier, const Stack *stack,
                                          size_t depth) {
    FrameIndex frame = stack->frames[depth];
    if (frame < classifier->by_frame.n && classifier->by_frame.at[frame] != CODE_UNTRIED)
        return (CodeKind)classifier->by_frame.at[frame];
    return classifier_code(classifier, stack_frame(stack, depth));
}
/* It has nothing to do: it waits in its outermost run loop, or for its queue's next job. */
bool classifier_is_idle(Classifier *classifier, const Sighting *sighting);
/* It is idle or blocked. */
bool classifier_is_waiting(Classifier *classifier, const Sighting *sighting);
/* The first class that fits, or NULL. */
const StackClass *classifier_class(Classifier *classifier, const Sighting *sighting,
                                   bool tries_builtin_on_any_thread);
bool classifier_has_class_for_others(const Classifier *classifier);
/* Whether it has a function that can be blamed. */
bool classifier_has_app_code(Classifier *classifier, const Stack *stack);
