/* knowledge.yaml, which says what each of its entries means. One thread uses it at a time. */
#pragma once

#include "analyzer/explain/classes.h"
#include "analyzer/model/stack.h"

enum { MOST_WAITS = 16, MOST_KNOWN_CLASSES = 16, MOST_ACTIVITIES = 1000 };

/* Each is NULL if the entry has no such list. */
typedef struct {
    Regex *symbols, *in, *images, *files, *paths;
} FramePattern;

bool pattern_fits(const FramePattern *pattern, const Function *function);
/* Without the words that the optimiser puts first, which can change with any build. */
Str symbol_as_written(Str symbol);

/* The sections that are one pattern each. */
typedef enum {
    ROLE_THREAD_ENTRY,
    ROLE_POOL,
    ROLE_LOOP,
    ROLE_LOOP_TURN,
    ROLE_CALLOUT,
    ROLE_LOOP_WAIT,
    ROLE_MESSAGE,
    ROLE_DONE,
    ROLE_PARKED,
    ROLE_ITERATOR,
    ROLE_SYSTEM_PATH,
    ROLE_HIDDEN_PATH,
    ROLE_SYSTEM_IMAGE,
    ROLE_DEPENDENCY,
    ROLE_RUNTIME,
    ROLE_PLUMBING,
    ROLE_HELPER,
    ROLE_LOOP_CHORE,
    ROLE_COUNT
} Role;

typedef enum { WHEN_ALWAYS, WHEN_RUNNING, WHEN_WAITING, WHEN_LOOP_WAIT, WHEN_NO_LOOP_WAIT } When;
enum { LOOK_FOR_HOLDER = 1, LOOK_FOR_SELF = 2, LOOK_FOR_POOL = 4 };

/* A wait, a class or an activity. */
typedef struct {
    Str name, advice, words;
    FramePattern pattern, under;
    When when;
    unsigned look_for;
    bool has_no_owner;
    bool is_for_main, is_vague;
    StrList example;
} Known;
typedef VEC(Known) KnownList;

typedef struct {
    Arena arena;
    FramePattern roles[ROLE_COUNT];
    KnownList waits, classes, activities;
    StackClasses stack_classes; /* the same as `classes` */
} Knowledge;

/* It lives in the arena, and is empty until it is loaded. */
Knowledge *knowledge_new(Arena *arena);
/* Compiling the patterns takes milliseconds, so it is put off until there is a stack to explain. */
const Knowledge *knowledge_load(Knowledge *knowledge);
/* NULL if it has none of that name. */
const Known *known_named(KnownList list, Str name);

static inline bool knowledge_says(const Knowledge *knowledge, Role role, const Function *function) {
    return pattern_fits(&knowledge->roles[role], function);
}
