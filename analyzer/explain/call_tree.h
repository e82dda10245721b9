/* A profile as a tree of calls, for flame graphs and the heaviest stack. It owns its texts. */
#pragma once

#include "analyzer/base/json_out.h"
#include "analyzer/explain/classifier.h"

/* A thread is a node of depth 0. All main threads are one, which comes first. */
typedef struct {
    Str label;
    size_t depth;
    Amount amount;             /* with its callees' */
    Amount own, idle;          /* the parts that are in no callee: at work, and idle */
    Amount unkept;             /* the part that is in callees which were left out */
    Str function, image, file; /* empty for a thread */
    uint32_t line;             /* 0 if it is not known */
    bool is_app;
    bool is_plumbing; /* in the app's images, but never blamed */
} CallNode;

/* A node's callees follow it. Zeroed is empty. */
typedef struct {
    VEC(CallNode) nodes;
    size_t unkept_frames, unkept_threads;
    Arena texts;
} CallTree;

/* A node for each function, with only its label and amount. */
CallTree call_tree_of(const Profile *profile);
/* A node for each line of a function. Past `most_nodes` the lightest are left out, and those that
 * lead to the app's code go last. */
CallTree call_tree_by_line(Classifier *classifier, const Profile *profile, size_t most_nodes);
/* Only the app's functions, a node for each of their lines, and the system function that the
 * innermost one called. All threads are one. */
CallTree call_tree_outline(Classifier *classifier, const Profile *profile, size_t most_nodes);
/* Writes the member "calls": every node but the threads, with its weight as `key`, over `unit`. */
void call_tree_write_json(JsonOut *json, const CallTree *tree, const char *key, double unit);
void call_tree_free(CallTree *tree);
