/* Where the system called back into a function that was already running. */
#pragma once

#include "analyzer/explain/classifier.h"

/* The depth of the last system frame that an app function called between two frames of one app
 * function; 0 if there is none. An iterator only calls back, so it does not count. */
size_t find_reentry(Classifier *classifier, const Stack *stack);
