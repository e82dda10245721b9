#include "driver/nameless_functions.h"

enum { NEAR_BYTES = 1024 };

typedef struct {
    const Frame *caller;
    const Function *callee;
    bool is_direct_leaf; /* innermost, and under a known return address in its own image */
} Call;
typedef VEC(Call) Calls;

/* By a function's index: a lower address of the same function, or NULL. */
typedef VEC(const Function *) Joins;

static Call call_at(const Stack *stack, size_t depth) {
    Call call = {.caller = stack_frame(stack, depth - 1), .callee = stack_function(stack, depth)};
    const Function *caller = call.caller->function;
    call.is_direct_leaf =
        depth + 1 == stack->depth && caller->lacks_symbol && caller->image == call.callee->image;
    return call;
}

/* An address that is in no image may be anybody's. */
static void add_calls(Calls *calls, Places *seen, const Stack *stack) {
    for (size_t depth = 1; depth < stack->depth; depth++) {
        const Function *callee = stack_function(stack, depth);
        if (!callee->lacks_symbol || !callee->image->name.n)
            continue;
        Call call = call_at(stack, depth);
        uint64_t key =
            (uint64_t)call.caller->index << 32 | callee->index << 1 | call.is_direct_leaf;
        if (places_put(seen, key) == calls->n)
            VEC_PUSH(*calls, call);
    }
}

static int compare_origins(const Call *a, const Call *b) {
    if (a->caller != b->caller)
        return COMPARE(a->caller->index, b->caller->index);
    int order = str_compare(a->callee->image->name, b->callee->image->name);
    return order ? order : str_compare(a->callee->uuid, b->callee->uuid);
}

static int by_origin_and_offset(const void *left, const void *right) {
    const Call *a = left, *b = right;
    int order = compare_origins(a, b);
    return order ? order : COMPARE(a->callee->offset, b->callee->offset);
}

static const Function *lowest_of(Joins *joins, const Function *function) {
    const Function *lowest = function;
    while (lowest->index < joins->n && joins->at[lowest->index])
        lowest = joins->at[lowest->index];
    while (function != lowest) {
        const Function *next = joins->at[function->index];
        joins->at[function->index] = lowest;
        function = next;
    }
    return lowest;
}

static void join(Joins *joins, const Function *one, const Function *other) {
    one = lowest_of(joins, one);
    other = lowest_of(joins, other);
    const Function *lower = one->offset < other->offset ? one : other;
    const Function *higher = lower == one ? other : one;
    if (lower != higher)
        *VEC_SLOT(*joins, higher->index) = lower;
}

/* A call through a pointer, as a run loop or a queue makes, leads to many functions. So only direct
 * leaves are joined however far apart they lie. */
static Joins joins_of(Calls calls) {
    Joins joins = {0};
    const Call *previous = NULL, *leaf = NULL;
    VEC_EACH (const Call, call, calls) {
        if (previous && compare_origins(previous, call))
            leaf = NULL;
        else if (previous && call->callee->offset - previous->callee->offset <= NEAR_BYTES)
            join(&joins, previous->callee, call->callee);
        if (leaf && call->is_direct_leaf)
            join(&joins, leaf->callee, call->callee);
        if (call->is_direct_leaf)
            leaf = call;
        previous = call;
    }
    return joins;
}

static void add_joined(void *joins, StackStore *store, const Frame *frame, bool is_leaf,
                       FrameList *frames) {
    (void)is_leaf;
    const Function *lowest = lowest_of(joins, frame->function);
    if (lowest != frame->function)
        frame = stack_store_frame(store, (Function *)lowest, source_place_of(frame));
    VEC_PUSH(*frames, frame->index);
}

void join_nameless_functions(Profiles *profiles) {
    Calls calls = {0};
    Places seen = {0};
    VEC_EACH (const Stack *const, stack, profiles->store.stacks)
        if ((*stack)->has_nameless)
            add_calls(&calls, &seen, *stack);
    VEC_SORT(calls, by_origin_and_offset);
    Joins joins = joins_of(calls);
    if (joins.n)
        profiles_rename(profiles, (Renamer){add_joined, &joins});
    free(joins.at);
    free(calls.at);
    places_free(&seen);
}
