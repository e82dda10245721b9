#include "analyzer/import/stacks/metrickit_trees.h"

#include "analyzer/import/stacks/crash_report.h"
#include "analyzer/import/stacks/image_frames.h"
#include "analyzer/import/stacks/json_documents.h"

#define LOWEST_LOAD_ADDRESS (UINT64_C(1) << 32)
#define MOST_SAMPLES (UINT64_C(1) << 32)

/* Goes through the frames of one thread, each before its `subFrames`. */
typedef struct {
    VEC(const Json *) path; /* from a root to the frame */
} TreeWalk;

static const Json *walk_start(TreeWalk *walk, const Json *thread) {
    const Json *root = json_first(thread, "callStackRootFrames");
    walk->path.n = 0;
    if (root)
        VEC_PUSH(walk->path, root);
    return root;
}

static const Json *walk_next(TreeWalk *walk) {
    const Json *next = json_first(walk->path.at[walk->path.n - 1], "subFrames");
    while (!next && walk->path.n)
        next = walk->path.at[--walk->path.n]->next;
    if (next)
        VEC_PUSH(walk->path, next);
    return next;
}

/* How surely a frame at one end of a stack is at the outer end. */
static int outerness(const Json *frame) {
    Str name = json_get_text(frame, "binaryName");
    if (str_is(name, "libsystem_kernel.dylib"))
        return -2;
    return is_loader_image(name) ? 2 : str_is(name, "libsystem_pthread.dylib");
}

/* The roots of a crash are its innermost frames, and those of a sampled tree are said not to be. */
static bool has_innermost_roots(const Json *tree, TreeWalk *walk) {
    int64_t votes = 0;
    for (const Json *thread = json_first(tree, "callStacks"); thread; thread = thread->next)
        for (const Json *frame = walk_start(walk, thread); frame; frame = walk_next(walk))
            if (!json_first(frame, "subFrames"))
                votes += outerness(frame) - outerness(walk->path.at[0]);
    return votes ? votes > 0 : json_get_bool(tree, "callStackPerThread");
}

/* iOS 14 gives the image's load address in place of the offset. */
static uint64_t offset_of(const Json *frame) {
    uint64_t address = json_get_whole(frame, "address", 0);
    uint64_t offset = json_get_whole(frame, "offsetIntoBinaryTextSegment", UINT64_MAX);
    if (offset == UINT64_MAX)
        return address;
    return offset >= LOWEST_LOAD_ADDRESS && address >= offset ? address - offset : offset;
}

static const Frame *frame_of(StackStore *store, const Json *frame) {
    ImageNames names = {.name = json_get_text(frame, "binaryName"),
                        .uuid = json_get_text(frame, "binaryUUID")};
    return frame_in_image(store, names, (Str){0}, (SourcePlace){.offset = offset_of(frame)});
}

static uint64_t samples_of(const Json *frame) {
    uint64_t count = json_get_whole(frame, "sampleCount", 0);
    return count ? MIN_OF(count, MOST_SAMPLES) : 1;
}

/* Those that are in none of its `subFrames`. */
static uint64_t own_samples_of(const Json *frame) {
    uint64_t own = samples_of(frame);
    for (const Json *below = json_first(frame, "subFrames"); below; below = below->next)
        own -= MIN_OF(own, samples_of(below));
    return own;
}

static const Stack *stack_of(StackStore *store, FrameList *frames, bool is_innermost_first) {
    if (!is_innermost_first)
        return stack_store_stack(store, frames);
    frames_reverse(frames);
    const Stack *stack = stack_store_stack(store, frames);
    frames_reverse(frames);
    return stack;
}

TreeStacks metrickit_stacks_of(StackStore *store, const Json *tree) {
    TreeStacks stacks = {0};
    TreeWalk walk = {0};
    FrameList frames = {0};
    bool is_innermost_first = has_innermost_roots(tree, &walk);
    TreeStack found = {0};
    for (const Json *thread = json_first(tree, "callStacks"); thread; thread = thread->next) {
        found.is_attributed = json_get_bool(thread, "threadAttributed");
        for (const Json *frame = walk_start(&walk, thread); frame && !stack_store_is_full(store);
             frame = walk_next(&walk)) {
            frames.n = walk.path.n - 1;
            VEC_PUSH(frames, frame_of(store, frame)->index);
            found.samples = own_samples_of(frame);
            if (!found.samples)
                continue;
            found.stack = stack_of(store, &frames, is_innermost_first);
            VEC_PUSH(stacks, found);
        }
        found.thread++;
    }
    free(frames.at);
    free(walk.path.at);
    return stacks;
}
