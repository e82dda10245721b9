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
    Str path; /* empty if no input gives it */
    Str uuid; /* in the report that is being read; empty until that gives it */
    bool is_named_like_a_process;
} Image;

/* "<UUID>", as a report calls an image whose name it does not know. */
static inline bool image_is_only_a_uuid(const Image *image) {
    return str_starts(image->name, "<");
}

enum { UUID_LENGTH = 36 };
/* Writes it in upper case, with dashes and a NUL. False unless `text` has 32 hex digits, and
 * otherwise only dashes and angle brackets; also for all zeroes, which stand for none. */
bool uuid_spell(Str text, char uuid[UUID_LENGTH + 1]);
/* 0 for none. */
static inline uint64_t uuid_hash(Str uuid) {
    return uuid.n ? str_hash(uuid, 0) : 0;
}

/* Two are one only if their symbols, images and files agree, and with no symbol their UUIDs too. */
typedef struct {
    Str symbol;
    Str label; /* "symbol  (in Image)", which patterns are matched against */
    Image *image;
    Str file; /* the first that a frame of it named; may be empty */
    size_t index;
    bool is_generated; /* some frame of it says that the compiler wrote it */
    bool lacks_symbol;
    Str uuid;        /* only with no symbol: of its build; empty if that is not known */
    uint64_t offset; /* only with no symbol: in its image */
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
    bool has_nameless;   /* some frame lacks a symbol */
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
    VEC(Image *) with_uuid;
    bool has_nameless;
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

static inline SourcePlace source_place_of(const Frame *frame) {
    return (SourcePlace){frame->file, frame->line, frame->offset};
}

/* Each of these finds its object, or adds it with copies of the texts. */
Image *stack_store_image(StackStore *store, Str name);
Function *stack_store_function(StackStore *store, Str symbol, Image *image);
/* For code with no symbol, which is named by its place in its image. It is of the build that the
 * image has now. */
Function *stack_store_offset(StackStore *store, Image *image, uint64_t offset);
/* Its function is a namesake of `function` if that is in another file. */
const Frame *stack_store_frame(StackStore *store, Function *function, SourcePlace place);
const Stack *stack_store_stack(StackStore *store, const FrameList *frames);

/* A copy of any object that lives as long as the store. Equal bytes give the same copy. */
const void *stack_store_copy(StackStore *store, const void *object, size_t size);

/* An image keeps its first path, and its latest UUID. Either may be empty. */
void stack_store_locate(StackStore *store, Image *image, Str path, Str uuid);
/* Between reports, since the next may be of another build and not say so. */
void stack_store_forget_uuids(StackStore *store);
/* For a report that gives UUIDs after its frames: the stack, with each nameless frame that has no
 * build put in the one that its image has now. */
const Stack *stack_store_with_uuids(StackStore *store, const Stack *stack);

/* Adds to `frames` what takes the place of a nameless frame, outermost first. */
typedef struct {
    void (*add)(void *context, StackStore *store, const Frame *frame, bool is_leaf,
                FrameList *frames);
    void *context;
} Renamer;
/* A stack that would grow deeper than the limit stays as it is. */
const Stack *stack_store_rename(StackStore *store, const Stack *stack, Renamer renamer);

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
