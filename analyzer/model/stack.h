/* Stacks and what they are made of. Each image, function, frame and stack is stored once, so equal
 * ones are the same pointer, and memory follows how many are distinct. */
#pragma once

#include "analyzer/base/regex.h"
#include "analyzer/base/table.h"

enum { DEEPEST_CALL = 10000, MOST_STACK_BYTES = 512 << 20 };
#define GENERATED_FILE "<compiler-generated>"
#define TOO_MANY_STACKS \
    "more distinct stacks than fit in the limit of 512 MiB; record for less time"

typedef struct {
    Str name;
    Str path, uuid; /* each is empty if no input gives it */
    bool is_named_like_a_process;
} Image;

/* Two are one only if their symbols, images and files agree. */
typedef struct {
    Str symbol;
    Str label; /* "symbol  (in Image)", which patterns are matched against */
    Image *image;
    Str file; /* the first that a frame of it named; may be empty */
    size_t index;
    bool is_generated; /* some frame of it says that the compiler wrote it */
    bool lacks_symbol;
} Function;

typedef struct {
    const Function *function;
    Str file; /* empty if it is not known */

    uint32_t line; /* 0 if it is not known */
    uint32_t index;
    uint64_t offset; /* in its image, of the first address that was seen at this line; or 0 */
} Frame;

/* Frames by their index: half the size of pointers, and stacks are most of a profile's memory. */
typedef uint32_t FrameIndex;
typedef VEC(FrameIndex) FrameList;
typedef VEC(const Frame *) FrameTable;

typedef struct {
    uint32_t index, depth;
    const FrameTable *table;
    FrameIndex frames[]; /* from the root */
} Stack;

static inline const Frame *stack_frame(const Stack *stack, size_t depth) {
    return stack->table->at[stack->frames[depth]];
}
static inline const Function *stack_function(const Stack *stack, size_t depth) {
    return stack_frame(stack, depth)->function;
}

/* Whether it is the image whose `start` calls a program's `main`. */
static inline bool is_loader_image(Str name) {
    return str_is(name, "dyld") || str_is(name, "libdyld.dylib");
}

/* As only a main thread's is. */
static inline bool stack_is_rooted_at_start(const Stack *stack) {
    if (!stack->depth)
        return false;
    const Function *root = stack_function(stack, 0);
    return root->lacks_symbol ? is_loader_image(root->image->name) : str_is(root->symbol, "start");
}

/* "Lane/Util.swift": enough to tell files apart, and the same wherever the project was built. */
Str file_with_its_folder(Str path);
bool stack_has(const Stack *stack, const Function *function);
/* Whether too few of its frames have names to tell what the app was doing. */
bool stack_lacks_names(const Stack *stack);

/* Zeroed is empty. */
typedef struct {
    Arena arena;
    Map images, functions, files, frames, matchers, copies;
    VEC(const Stack *) stacks;
    Places stack_places; /* by the hash of their frames */
    FrameTable *frame_table;
    Buf scratch;

    size_t bytes;
} StackStore;

void stack_store_free(StackStore *store);
static inline bool stack_store_is_full(const StackStore *store) {
    return store->bytes > MOST_STACK_BYTES;
}

/* Zeroed is nowhere. */
typedef struct {
    Str file;
    uint64_t line, offset;
} SourcePlace;

/* Each of these finds its object, or adds it with copies of the texts. */
Image *stack_store_image(StackStore *store, Str name);
Function *stack_store_function(StackStore *store, Str symbol, Image *image);
/* For code with no symbol, which is named by its place in its image. */
Function *stack_store_offset(StackStore *store, Image *image, uint64_t offset);
/* Its function is a namesake of `function` if that is in another file. */
const Frame *stack_store_frame(StackStore *store, Function *function, SourcePlace place);
const Stack *stack_store_stack(StackStore *store, const FrameList *frames);

/* A copy of any object that lives as long as the store. Equal bytes give the same copy. */
const void *stack_store_copy(StackStore *store, const void *object, size_t size);

/* The first path and UUID that an image is given stay. Either may be empty. */
void stack_store_locate(StackStore *store, Image *image, Str path, Str uuid);

static inline const Frame *stack_store_frame_at(const StackStore *store, size_t index) {
    return store->frame_table->at[index];
}
static inline const Stack *stack_store_stack_at(const StackStore *store, size_t index) {
    return store->stacks.at[index];
}

/* A pattern, with its answer for each frame that it was tried on. It lives in the store. */
typedef struct FrameMatcher FrameMatcher;

FrameMatcher *stack_store_matcher(StackStore *store, Regex *pattern);
/* The depth of the first frame from `from` on that matches, or the stack's own depth. */
size_t stack_find(const Stack *stack, size_t from, FrameMatcher *matcher);
