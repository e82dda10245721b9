/* What a sighting was doing: its class and its activity. */
#pragma once

#include "analyzer/explain/classifier.h"

/* The first class that fits, or NULL. The culprit may be NULL. */
const StackClass *classifier_class(Classifier *classifier, const Sighting *sighting,
                                   const Function *culprit, bool tries_builtin_on_any_thread);
bool classifier_has_class_for_others(const Classifier *classifier);
/* NULL if none fits. *depth is then left, and is otherwise that of the outermost frame that did. */
const Known *classifier_activity(Classifier *classifier, const Sighting *sighting,
                                 const Function *culprit, size_t *depth);
