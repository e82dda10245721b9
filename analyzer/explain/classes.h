/* Classes of stacks: kinds of work, told by their frames. */
#pragma once

#include "analyzer/base/regex.h"

enum { MOST_CLASSES = 64 };

typedef enum { THREAD_MAIN, THREAD_OTHER, THREAD_ANY } ThreadKind;
typedef VEC(Regex *) RegexList;

typedef struct {
    Str name;
    ThreadKind thread; /* an interval's cause tries the built-in ones on any thread */
    RegexList frames;  /* of a rule file's class; they must occur in this order from the root */
} StackClass;
typedef VEC(StackClass) StackClasses;

static inline bool stack_class_fits_thread(const StackClass *class, bool is_main) {
    return class->thread == THREAD_ANY || (class->thread == THREAD_MAIN) == is_main;
}
