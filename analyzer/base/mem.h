/* Allocation that cannot fail, growable arrays, and arenas for things that die together. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))
/* For a large or rare branch of a function that every record passes through. Inlined, it would make
 * each call save registers for it. */
#define OUT_OF_LINE __attribute__((noinline))

/* Says that memory has run out, and exits with status 2. Nothing can go on without it, so this is
 * the one place outside cli/ that ends the process. */
void mem_exhausted(void) __attribute__((noreturn));
/* Gives back a library's new object, unless it is NULL. */
void *mem_required(void *block) __attribute__((returns_nonnull));

void *mem_alloc(size_t size) __attribute__((returns_nonnull));
void *mem_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
#define NEW(Type) ((Type *)mem_zeroed(1, sizeof(Type)))

/* A growable array; zeroed is empty. Release it with free(v.at). */
#define VEC(Type)      \
    struct {           \
        Type *at;      \
        size_t n, cap; \
    }
#define VEC_PUSH(v, ...)                                             \
    ((v).at = vec_room((v).at, (v).n + 1, &(v).cap, sizeof *(v).at), \
     (v).at[(v).n++] = (__VA_ARGS__))
#define VEC_EACH(Type, item, v) \
    for (Type *item = (v).at; item && item != (v).at + (v).n; item++) /* NOLINT: names a type */
/* The element at `index`, after growing the array with zeroes to reach it. */
#define VEC_SLOT(v, index)                                                                      \
    ((index) < (v).n ? 0                                                                        \
                     : ((v).at = vec_reach((v).at, (index), &(v).n, &(v).cap, sizeof *(v).at)), \
     &(v).at[index])

void *vec_grow(void *at, size_t count, size_t *cap, size_t size) __attribute__((returns_nonnull));
void *vec_reach(void *at, size_t index, size_t *n, size_t *cap, size_t size)
    __attribute__((returns_nonnull));

static inline void *vec_room(void *at, size_t count, size_t *cap, size_t size) {
    return at && count <= *cap ? at : vec_grow(at, count, cap, size);
}

/* qsort that accepts an empty array with no storage. */
void mem_sort(void *at, size_t count, size_t size, int (*compare)(const void *, const void *));
#define VEC_SORT(v, compare) mem_sort((v).at, (v).n, sizeof *(v).at, compare)
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Zeroed is empty. */
typedef struct {
    struct ArenaBlock *blocks;
    struct ArenaCleanup *cleanups;
    size_t used;
} Arena;

/* Zeroed memory that lives until arena_clear or arena_free. */
void *arena_alloc(Arena *arena, size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(arena, Type) ((Type *)arena_alloc(arena, sizeof(Type)))
/* VEC_PUSH for an array that lives in the arena. */
#define ARENA_PUSH(arena, v, ...)                                         \
    ((v).at = arena_room(arena, (v).at, (v).n, &(v).cap, sizeof *(v).at), \
     (v).at[(v).n++] = (__VA_ARGS__))
void *arena_room(Arena *arena, void *at, size_t n, size_t *cap, size_t size)
    __attribute__((returns_nonnull));
/* Calls release(object) when the arena is cleared. */
void arena_own(Arena *arena, void *object, void (*release)(void *));
/* Frees everything, but keeps one block for reuse. */
void arena_clear(Arena *arena);
void arena_free(Arena *arena);
