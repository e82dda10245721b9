/* The one route from samples to a cause. `report`, `live`, `stacks` and `compare` all take it.
 *
 *     Diagnosis diagnosis = explain(classifier, stretches);
 *     if (diagnosis.has_cause) ...
 *     diagnosis_free(&diagnosis);
 */
#pragma once

#include "analyzer/explain/culprit.h"
#include "analyzer/explain/work.h"

/* Less than one part in this many of a whole report's main thread explains nothing. */
enum { LEAST_PART = 20 };

/* The samples that a cause is drawn from. Those of like causes can be added up. */
typedef struct {
    Profile profile;
    const Function *culprit; /* may be NULL, as may the class */
    const StackClass *class;
    uint64_t class_weight;
    uint64_t whole_weight; /* that shares are of */
    uint64_t idle_weight;  /* what a whole report's own thread has beside that */
    bool is_in_cycles;
} CauseSamples;

typedef struct {
    Work work;
    bool has_cause;
    Cause cause; /* it borrows from the classifier's store and classes */
    CauseSamples samples;
    Buf why_not; /* for an interval with no cause, and for one that only waited */
} Diagnosis;

Diagnosis explain(Classifier *classifier, Stretches stretches);
void diagnosis_free(Diagnosis *diagnosis);

/* Fills in what the samples alone say of a cause whose thread is set. */
void cause_draw(Cause *cause, Classifier *classifier, const CauseSamples *samples);
