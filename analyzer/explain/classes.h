/* Classes of stacks: kinds of work, told by their frames. */
#pragma once

#include "analyzer/base/regex.h"

enum { MOST_CLASSES = 64 };

typedef enum { THREAD_MAIN, THREAD_OTHER, THREAD_ANY } ThreadKind;

typedef enum {
    CLASS_OF_RULE_FILE,
    CLASS_BUILT_IN,
    CLASS_IPC, /* a wait for a message, unless it is a run loop's */
    CLASS_CPU  /* any stack that does not wait */
} ClassKind;

typedef struct {
    Str name;
    ClassKind kind;
    ThreadKind thread;   /* an interval's cause tries the built-in ones on any thread */
    VEC(Regex *) frames; /* must occur in this order from the root */
} StackClass;
typedef VEC(StackClass) StackClasses;

/* Those for any app. */
StackClasses stack_classes_builtin(Arena *arena);

static inline bool stack_class_fits_thread(const StackClass *class, bool is_main) {
    return class->thread == THREAD_ANY || (class->thread == THREAD_MAIN) == is_main;
}
