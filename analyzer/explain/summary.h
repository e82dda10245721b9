/* All that `spwatch stacks` says of some stretches. */
#pragma once

#include "analyzer/explain/overview.h"
#include "analyzer/explain/top_functions.h"

typedef struct {
    Classifier *classifier;
    const Process *process; /* the first that it adds up */
    size_t other_processes; /* how many more of its input's were left out */
    bool is_of_crash;       /* and of no hang */
    Diagnosis diagnosis;
    Profile profile; /* of every thread */
    StackOverview *overview;
    TopFunctions functions;
    TextList hints; /* for its maker to add */
} StackSummary;

StackSummary stack_summary_of(Classifier *classifier, Stretches stretches, bool is_complete);
void stack_summary_free(StackSummary *summary);
