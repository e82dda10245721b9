#include "analyzer/explain/call_tree.h"

#include <math.h>

/* Branch 0 holds the threads, and as a link means none. */
typedef struct {
    Str label;
    const Frame *frame; /* the first seen; NULL for a thread */
    Amount amount, own, idle;
    uint32_t depth, caller, first_callee, last_callee, next;
    uint32_t node; /* its place in the tree, if it is kept */
    CodeKind code;
    bool leads_to_app, is_kept;
} Branch;

typedef struct {
    VEC(Branch) branches;
    Places places;
} Growth;

/* The least that a branch must weigh to be kept. */
typedef struct {
    uint64_t weight, app_weight;
} Bar;

static size_t branch_for(Growth *growth, size_t caller, uint64_t identity, Str label) {
    const uint64_t key[] = {caller, identity};
    uint32_t place = (uint32_t)places_put(&growth->places, str_hash(KEY_OF(key), 0)) + 1;
    if (place < growth->branches.n)
        return place;
    uint32_t depth = caller ? growth->branches.at[caller].depth + 1 : 0;
    VEC_PUSH(growth->branches,
             (Branch){.label = label, .depth = depth, .caller = (uint32_t)caller});
    Branch *above = &growth->branches.at[caller];
    if (above->last_callee)
        growth->branches.at[above->last_callee].next = place;
    else
        above->first_callee = place;
    above->last_callee = place;
    return place;
}

static size_t grow_thread(Growth *growth, const Sighting *sighting) {
    const Thread *thread = sighting->thread;
    size_t place =
        branch_for(growth, 0, thread->is_main ? 0 : str_hash(thread->title, 0), thread->title);
    amount_add(&growth->branches.at[place].amount, sighting->amount);
    return place;
}

static bool is_heavy(const Branch *branch, Bar bar) {
    return branch->amount.weight >= (branch->leads_to_app ? bar.app_weight : bar.weight);
}

static size_t count_heavy(const Growth *growth, Bar bar) {
    size_t count = 0;
    for (size_t i = 1; i < growth->branches.n; i++)
        if (is_heavy(&growth->branches.at[i], bar))
            count++;
    return count;
}

/* Many threads that never move can outweigh all of the first, which must still be drawn. */
static Bar bar_for(const Growth *growth, size_t most_nodes) {
    enum { APP_ADVANTAGE = 16 };
    uint64_t first_weight = growth->branches.n > 1 ? growth->branches.at[1].amount.weight : 0;
    Bar bar = {0};
    while (bar.weight < first_weight && count_heavy(growth, bar) > most_nodes) {
        bar.weight = MIN_OF(bar.weight + bar.weight / 4 + first_weight / 100000 + 1, first_weight);
        bar.app_weight = bar.weight / APP_ADVANTAGE;
    }
    return bar;
}

/* The branch after `place` and all that is under it, or 0. */
static size_t next_beside(const Growth *growth, size_t place) {
    while (place && !growth->branches.at[place].next)
        place = growth->branches.at[place].caller;
    return growth->branches.at[place].next;
}

static CallNode node_of(const Branch *branch, Arena *texts) {
    CallNode node = {.label = str_keep(texts, branch->label),
                     .depth = branch->depth,
                     .amount = branch->amount,
                     .own = branch->own,
                     .idle = branch->idle,
                     .is_app = branch->code == CODE_APP,
                     .is_plumbing = branch->code == CODE_PLUMBING};
    const Frame *frame = branch->frame;
    if (!frame)
        return node;
    node.function = str_keep(texts, frame->function->symbol);
    node.image = str_keep(texts, frame->function->image->name);
    node.file = str_keep(texts, frame->file);
    node.line = frame->line;
    return node;
}

static void count_unkept(Growth *growth, CallTree *tree) {
    for (size_t i = 1; i < growth->branches.n; i++) {
        const Branch *branch = &growth->branches.at[i];
        const Branch *caller = &growth->branches.at[branch->caller];
        if (branch->is_kept)
            continue;
        if (branch->depth)
            tree->unkept_frames++;
        else
            tree->unkept_threads++;
        if (caller->is_kept)
            amount_add(&tree->nodes.at[caller->node].unkept, branch->amount);
    }
}

/* Frees the growth. */
static CallTree prune(Growth *growth, size_t most_nodes) {
    CallTree tree = {0};
    Bar bar = bar_for(growth, most_nodes);
    for (size_t place = growth->branches.at[0].first_callee; place && tree.nodes.n < most_nodes;) {
        Branch *branch = &growth->branches.at[place];
        branch->is_kept = is_heavy(branch, bar);
        branch->node = (uint32_t)tree.nodes.n;
        if (branch->is_kept)
            VEC_PUSH(tree.nodes, node_of(branch, &tree.texts));
        place = branch->is_kept && branch->first_callee ? branch->first_callee
                                                        : next_beside(growth, place);
    }
    count_unkept(growth, &tree);
    free(growth->branches.at);
    places_free(&growth->places);
    return tree;
}

/* The main thread's branch is to be the first. */
static Growth start_growth(const Profile *profile) {
    Growth growth = {0};
    VEC_PUSH(growth.branches, (Branch){0});
    VEC_EACH (const Sighting, sighting, profile->sightings)
        if (sighting->thread->is_main)
            branch_for(&growth, 0, 0, sighting->thread->title);
    return growth;
}

CallTree call_tree_of(const Profile *profile) {
    Growth growth = start_growth(profile);
    VEC_EACH (const Sighting, sighting, profile->sightings) {
        size_t place = grow_thread(&growth, sighting);
        for (size_t depth = 0; depth < sighting->stack->depth; depth++) {
            const Function *function = stack_function(sighting->stack, depth);
            place = branch_for(&growth, place, function->index, function->label);
            amount_add(&growth.branches.at[place].amount, sighting->amount);
        }
    }
    return prune(&growth, SIZE_MAX);
}

static size_t grow_line(Growth *growth, size_t caller, const Frame *frame, Amount amount,
                        CodeKind code) {
    size_t place = branch_for(growth, caller, frame->index, frame->function->label);
    Branch *branch = &growth->branches.at[place];
    branch->frame = frame;
    branch->code = code;
    amount_add(&branch->amount, amount);
    return place;
}

static void grow_lines(Growth *growth, Classifier *classifier, const Sighting *sighting) {
    size_t place = grow_thread(growth, sighting), innermost_app = 0;
    for (size_t depth = 0; depth < sighting->stack->depth; depth++) {
        const Frame *frame = stack_frame(sighting->stack, depth);
        CodeKind code = classifier_code(classifier, frame);
        place = grow_line(growth, place, frame, sighting->amount, code);
        if (code == CODE_APP)
            innermost_app = place;
    }
    Branch *leaf = &growth->branches.at[place];
    amount_add(classifier_is_idle(classifier, sighting) ? &leaf->idle : &leaf->own,
               sighting->amount);
    for (place = innermost_app; place; place = growth->branches.at[place].caller)
        growth->branches.at[place].leads_to_app = true;
}

CallTree call_tree_by_line(Classifier *classifier, const Profile *profile, size_t most_nodes) {
    Growth growth = start_growth(profile);
    VEC_EACH (const Sighting, sighting, profile->sightings)
        grow_lines(&growth, classifier, sighting);
    return prune(&growth, most_nodes);
}

static void grow_outline(Growth *growth, Classifier *classifier, const Sighting *sighting) {
    const Stack *stack = sighting->stack;
    const Frame *call = NULL;
    size_t root = branch_for(growth, 0, 0, STR("")), place = root;
    amount_add(&growth->branches.at[root].amount, sighting->amount);
    for (size_t depth = 0; depth < stack->depth; depth++) {
        CodeKind code = classifier_code_at(classifier, stack, depth);
        if (code == CODE_APP) {
            place = grow_line(growth, place, stack_frame(stack, depth), sighting->amount, CODE_APP);
            call = NULL;
        } else if (code != CODE_PLUMBING && (!call || place == root)) {
            call = stack_frame(stack, depth);
        }
    }
    if (call)
        grow_line(growth, place, call, sighting->amount, CODE_SYSTEM);
}

CallTree call_tree_outline(Classifier *classifier, const Profile *profile, size_t most_nodes) {
    Growth growth = {0};
    VEC_PUSH(growth.branches, (Branch){0});
    VEC_EACH (const Sighting, sighting, profile->sightings)
        grow_outline(&growth, classifier, sighting);
    return prune(&growth, most_nodes);
}

void call_tree_write_json(JsonOut *json, const CallTree *tree, const char *key, double unit) {
    enum { LONGEST_TEXT = 300 };
    json_open(json, "calls", '[');
    VEC_EACH (const CallNode, node, tree->nodes) {
        if (!node->depth)
            continue;
        json_open(json, NULL, '{');
        json_count(json, "depth", node->depth - 1);
        json_text(json, "function", str_head(node->function, LONGEST_TEXT));
        json_text(json, "image", str_head(node->image, LONGEST_TEXT));
        json_tagged(json, "file", TEXT_SOURCE_PATH,
                    node->file.n && node->file.n <= LONGEST_TEXT ? node->file : (Str){0});
        json_number(json, "line", node->line ? (double)node->line : NAN);
        json_bool(json, "app", node->is_app);
        json_number(json, key, (double)node->amount.weight / unit);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void call_tree_free(CallTree *tree) {
    free(tree->nodes.at);
    arena_free(&tree->texts);
    *tree = (CallTree){0};
}
