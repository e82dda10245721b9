/* A profile as a tree of calls, for flame graphs and the heaviest stack. It owns its texts. */
#pragma once

#include "analyzer/base/json_out.h"
#include "analyzer/explain/classifier.h"

/* One line of a function, or a thread. */
typedef struct {
    Str label;                 /* "symbol  (in Image)", or a thread's title */
    Str function, image, file; /* empty for a thread */
    uint32_t line;             /* 0 if it is not known */
    bool is_app;
    bool is_plumbing; /* in the app's images, but never blamed */
} CallSite;

/* A thread is a node of depth 0. All main threads are one, which comes first. */
typedef struct {
    const CallSite *site;
    size_t depth;
    Amount amount;               /* with its callees' */
    uint64_t own, waiting, idle; /* the weight in no callee: running, blocked, and idle */
} CallNode;

/* A node's callees follow it. Zeroed is empty. */
typedef struct {
    VEC(CallNode) nodes;
    Arena sites;
} CallTree;

/* A node for each function, with only its label and amount. */
CallTree call_tree_of(const Profile *profile);
/* A node for each line of a function. None is left out, so every sum over it is true. */
CallTree call_tree_by_line(Classifier *classifier, const Profile *profile);
/* Only the app's functions, a node for each of their lines, and the system function that the
 * innermost one called. All threads are one. Past `most_nodes` the lightest are left out. */
CallTree call_tree_outline(Classifier *classifier, const Profile *profile, size_t most_nodes);
/* Writes the member "calls": every node but the threads, with its weight as `key`, over `unit`. */
void call_tree_write_json(JsonOut *json, const CallTree *tree, const char *key, double unit);
void call_tree_free(CallTree *tree);
