#include "analyzer/import/stacks/call_trees.h"

static const Frame *frame_of(StackStore *store, const FrameText *text) {
    Image *image = stack_store_image(store, text->image);
    Function *function = text->symbol.n ? stack_store_function(store, text->symbol, image)
                                        : stack_store_offset(store, image, text->offset);
    return stack_store_frame(store, function, (SourcePlace){text->file, text->line, text->offset});
}

TreeNode tree_node_of(StackStore *store, const FrameText *text, bool is_in_kernel) {
    bool is_function = text->kind == FRAME_CODE && !is_in_kernel;
    return (TreeNode){.frame = is_function ? frame_of(store, text) : NULL,
                      .is_counted_elsewhere = text->kind == FRAME_CROSS_REFERENCE,
                      .address = text->address,
                      .offset = text->offset,
                      .past_symbol = text->past_symbol};
}

void call_trees_start_thread(CallTrees *trees, Thread *thread, uint64_t samples) {
    trees->thread = thread;
    trees->has_count = samples > 0;
    trees->path.n = 0;
    VEC_PUSH(trees->path, trees->nodes.n);
    VEC_PUSH(trees->nodes, (TreeNode){.thread = thread, .own = samples});
}

const char *call_trees_add(CallTrees *trees, TreeNode node) {
    node.thread = trees->thread;
    node.depth = MIN_OF(node.depth, trees->path.n); /* an excerpt may skip levels */
    if (node.depth > DEEPEST_CALL)
        return "a call graph deeper than the limit of 10,000 frames";
    TreeNode *caller = &trees->nodes.at[trees->path.at[node.depth - 1]];
    if (node.depth > 1 || trees->has_count) {
        if (caller->own < node.own)
            return "this frame has more samples than its caller; was the indentation changed?";
        caller->own -= node.own;
    }
    if (!node.blocker)
        node.blocker = caller->blocker;
    node.is_counted_elsewhere |= caller->is_counted_elsewhere;
    trees->path.n = node.depth;
    VEC_PUSH(trees->path, trees->nodes.n);
    VEC_PUSH(trees->nodes, node);
    return NULL;
}

bool call_trees_lack_frames(const CallTrees *trees) {
    return trees->path.n == 1 || trees->nodes.at[trees->path.at[0]].own;
}

void call_trees_finish(CallTrees *trees, int64_t period_ns, StackStore *store, Profile *profile) {
    FrameList frames = {0};
    VEC(size_t) frames_by_depth = {0}; /* how many there are above each depth */
    VEC_PUSH(frames_by_depth, 0);
    for (size_t i = 0; i < trees->nodes.n && !stack_store_is_full(store); i++) {
        const TreeNode *node = &trees->nodes.at[i];
        frames.n = frames_by_depth.at[node->depth];
        if (node->frame)
            VEC_PUSH(frames, node->frame->index);
        frames_by_depth.n = node->depth + 1;
        VEC_PUSH(frames_by_depth, frames.n);
        if (!node->own || node->is_counted_elsewhere)
            continue;
        Sighting sighting = {.thread = node->thread,
                             .stack = stack_store_stack(store, &frames),
                             .is_blocked = node->blocker != NULL,
                             .blocker = node->blocker,
                             .amount = {node->own, node->own * (uint64_t)period_ns}};
        profile_add(profile, &sighting);
    }
    free(frames.at);
    free(frames_by_depth.at);
    trees->nodes.n = 0;
    trees->thread = NULL;
}

void call_trees_free(CallTrees *trees) {
    free(trees->nodes.at);
    free(trees->path.at);
}
