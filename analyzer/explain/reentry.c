#include "analyzer/explain/reentry.h"

#include "analyzer/explain/sums.h"

size_t find_reentry(Classifier *classifier, const Stack *stack) {
    Sums before_gap = {0};
    const Sighting once = {0};
    size_t added = 0, gap = 0, reentry = 0;
    bool is_in_gap = false;
    for (size_t depth = 0; depth < stack->depth; depth++) {
        CodeKind code = classifier_code_at(classifier, stack, depth);
        if (code == CODE_APP && sums_find(&before_gap, stack_function(stack, depth)))
            reentry = gap;
        if (code == CODE_APP)
            is_in_gap = false;
        if (code != CODE_SYSTEM || is_in_gap ||
            frame_has_role(classifier_frame(classifier, stack, depth), ROLE_ITERATOR))
            continue;
        is_in_gap = true;
        gap = depth;
        for (; added < depth; added++)
            sums_add(&before_gap, stack_function(stack, added), &once);
    }
    sums_free(&before_gap);
    return reentry;
}
