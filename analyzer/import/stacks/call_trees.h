/* The call trees of one process's threads, as a report draws them: each frame under its caller,
 * with a count that includes its callees'. */
#pragma once

#include "analyzer/import/stacks/report_lines.h"
#include "analyzer/model/profile.h"

typedef struct {
    const Frame *frame; /* NULL for a thread, and for a line that is no function of the process */
    const Blocker *blocker;
    uint64_t own; /* samples that are in no callee */
    bool is_counted_elsewhere;
    uint64_t address, offset, past_symbol; /* as in its FrameText */

    const Thread *thread;
    size_t depth;
} TreeNode;

/* All but its count, its blocker and its place. The kernel's frames are left out, so that a stack
 * ends as it does in the other formats. */
TreeNode tree_node_of(StackStore *store, const FrameText *text, bool is_in_kernel);

typedef VEC(TreeNode) TreeNodes;

/* Zeroed is empty. */
typedef struct {
    TreeNodes nodes;

    /* Of the last thread. */
    Thread *thread;   /* NULL once it has ended */
    bool has_count;   /* or else its frames say how many samples it has */
    VEC(size_t) path; /* the nodes from the thread down to the last one */
} CallTrees;

/* `samples` is 0 if it is not given. */
void call_trees_start_thread(CallTrees *trees, Thread *thread, uint64_t samples);
/* `node.own` is its whole count, and a root frame has depth 1. Returns what is wrong, or NULL. */
const char *call_trees_add(CallTrees *trees, TreeNode node);
/* Whether the open thread's frames fall short of its count. */
bool call_trees_lack_frames(const CallTrees *trees);
/* Adds their stacks to the profile, and leaves them empty. */
void call_trees_finish(CallTrees *trees, int64_t period_ns, StackStore *store, Profile *profile);
void call_trees_free(CallTrees *trees);
