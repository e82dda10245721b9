/* The stacks in a `callStackTree` of MetricKit's, the right way up. */
#pragma once

#include "analyzer/base/json_tree.h"
#include "analyzer/model/stack.h"

typedef struct {
    size_t thread; /* its place in `callStacks` */
    bool is_attributed;
    const Stack *stack;
    uint64_t samples;
} TreeStack;

typedef VEC(TreeStack) TreeStacks;

/* In the order of their threads. The caller frees the list. */
TreeStacks metrickit_stacks_of(StackStore *store, const Json *tree);
