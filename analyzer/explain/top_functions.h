/* How much of the own thread's samples each function has. */
#pragma once

#include "analyzer/explain/explain.h"

typedef struct {
    Suspect place; /* its amount is the function's total, with its callees' */
    CodeKind code;
    Amount self;
    size_t order;
} TopFunction;
typedef VEC(TopFunction) TopFunctions;

/* The most time in the function itself first, then the most in all. Free the list's `at`. */
TopFunctions top_functions_of(Classifier *classifier, const Work *work);
/* Those from `first` on that can be blamed, the most time in all first. */
TopFunctions top_functions_of_app(const TopFunctions *functions, size_t first);
