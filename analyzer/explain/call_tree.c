#include "analyzer/explain/call_tree.h"

#include <math.h>

/* Branch 0 holds the threads, and as a link means none. */
typedef struct {
    Str label;
    const Frame *frame; /* the first seen; NULL for a thread */
    Amount amount;
    uint64_t own, waiting, idle;
    uint32_t depth, caller, first_callee, last_callee, next;
    CodeKind code;
} Branch;

typedef struct {
    VEC(Branch) branches;
    Places places;
} Growth;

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

static size_t count_heavy(const Growth *growth, uint64_t least_weight) {
    size_t count = 0;
    for (size_t i = 1; i < growth->branches.n; i++)
        if (growth->branches.at[i].amount.weight >= least_weight)
            count++;
    return count;
}

static uint64_t least_weight_to_keep(const Growth *growth, size_t most_nodes) {
    uint64_t root_weight = growth->branches.n > 1 ? growth->branches.at[1].amount.weight : 0;
    uint64_t least = 0;
    while (least < root_weight && count_heavy(growth, least) > most_nodes)
        least = MIN_OF(least + least / 4 + root_weight / 100000 + 1, root_weight);
    return least;
}

/* The branch after `place` and all that is under it, or 0. */
static size_t next_beside(const Growth *growth, size_t place) {
    while (place && !growth->branches.at[place].next)
        place = growth->branches.at[place].caller;
    return growth->branches.at[place].next;
}

static CallSite *site_of(const Branch *branch, Arena *arena) {
    CallSite *site = ARENA_NEW(arena, CallSite);
    *site = (CallSite){.label = str_keep(arena, branch->label),
                       .is_app = branch->code == CODE_APP,
                       .is_plumbing = branch->code == CODE_PLUMBING};
    const Frame *frame = branch->frame;
    if (!frame)
        return site;
    site->function = str_keep(arena, frame->function->symbol);
    site->image = str_keep(arena, frame->function->image->name);
    site->file = str_keep(arena, frame->file);
    site->line = frame->line;
    return site;
}

/* `sites` has those of the frames seen so far, which all their nodes share. */
static void add_node(CallTree *tree, Map *sites, const Branch *branch) {
    const uint64_t key[] = {branch->frame ? branch->frame->index : str_hash(branch->label, 0),
                            branch->code};
    MapEntry *known = map_put(sites, KEY_OF(key));
    if (!known->value)
        known->value = site_of(branch, &tree->sites);
    VEC_PUSH(tree->nodes, (CallNode){.site = known->value,
                                     .depth = branch->depth,
                                     .amount = branch->amount,
                                     .own = branch->own,
                                     .waiting = branch->waiting,
                                     .idle = branch->idle});
}

/* Frees the growth. */
static CallTree prune(Growth *growth, size_t most_nodes) {
    CallTree tree = {0};
    Map sites = {0};
    uint64_t least_weight = least_weight_to_keep(growth, most_nodes);
    for (size_t place = growth->branches.at[0].first_callee; place && tree.nodes.n < most_nodes;) {
        const Branch *branch = &growth->branches.at[place];
        bool is_kept = branch->amount.weight >= least_weight;
        if (is_kept)
            add_node(&tree, &sites, branch);
        place = is_kept && branch->first_callee ? branch->first_callee : next_beside(growth, place);
    }
    map_free(&sites, NULL);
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
    size_t place = grow_thread(growth, sighting);
    for (size_t depth = 0; depth < sighting->stack->depth; depth++) {
        const Frame *frame = stack_frame(sighting->stack, depth);
        place =
            grow_line(growth, place, frame, sighting->amount, classifier_code(classifier, frame));
    }
    Branch *leaf = &growth->branches.at[place];
    uint64_t *part = &leaf->own;
    if (classifier_is_idle(classifier, sighting))
        part = &leaf->idle;
    else if (classifier_is_waiting(classifier, sighting))
        part = &leaf->waiting;
    *part = saturating_sum(*part, sighting->amount.weight);
}

CallTree call_tree_by_line(Classifier *classifier, const Profile *profile) {
    Growth growth = start_growth(profile);
    VEC_EACH (const Sighting, sighting, profile->sightings)
        grow_lines(&growth, classifier, sighting);
    return prune(&growth, SIZE_MAX);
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
    json_open(json, "calls", '[');
    VEC_EACH (const CallNode, node, tree->nodes) {
        if (!node->depth)
            continue;
        json_open(json, NULL, '{');
        json_count(json, "depth", node->depth - 1);
        const CallSite *site = node->site;
        json_text(json, "function", site->function);
        json_text(json, "image", site->image);
        json_tagged(json, "file", TEXT_SOURCE_PATH, site->file.n ? site->file : (Str){0});
        json_number(json, "line", site->line ? (double)site->line : NAN);
        json_bool(json, "app", site->is_app);
        json_number(json, key, (double)node->amount.weight / unit);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void call_tree_free(CallTree *tree) {
    free(tree->nodes.at);
    arena_free(&tree->sites);
    *tree = (CallTree){0};
}
