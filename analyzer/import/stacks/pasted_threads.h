/* The threads of a paste, and the call trees that they make. People trim, flatten and re-indent
 * what they quote, so nothing here insists on a report's layout. */
#pragma once

#include "analyzer/import/stacks/call_trees.h"
#include "analyzer/import/stacks/pasted_lines.h"

typedef struct {
    TreeNode node; /* its `own` is the line's count, or 0 */
    size_t column;
    uint64_t number;
} PastedFrame;

typedef struct {
    ThreadText text; /* its texts are kept; it has no title if it had no line */
    VEC(PastedFrame) frames;
    bool is_numbered;
    uint64_t line;
} PastedThread;

typedef VEC(PastedThread) PastedThreads;

/* Whether only a thread's outermost frame has that symbol. */
bool is_thread_entry(Str symbol);
/* Puts each thread's frames outermost first, empties those that repeat another, and settles which
 * is the main one. Returns that thread if nothing showed it to be, or else NULL. */
const PastedThread *pasted_threads_settle(PastedThreads *threads);
/* Returns what is wrong, or NULL. */
const char *pasted_thread_add_tree(const PastedThread *pasted, Thread *thread, CallTrees *trees);
