/* Whether two stacks are in related code: the same type, source file or dependency. */
#pragma once

#include "analyzer/explain/classifier.h"

/* The types, files and dependencies of some frames. */
typedef struct {
    Map ties;
} Kin;

/* Of the frames that can be named, from depth `from` down. */
Kin kin_of(Classifier *classifier, const Stack *stack, size_t from);
void kin_free(Kin *kin);
bool kin_is_shared(const Kin *kin, Classifier *classifier, const Stack *stack);
