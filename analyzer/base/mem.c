#include "analyzer/base/mem.h"

#include <stdio.h>
#include <string.h>

enum { BLOCK_BYTES = 32 * 1024, ALIGNMENT = 16 };

struct ArenaBlock {
    struct ArenaBlock *next;
    size_t size;
    _Alignas(ALIGNMENT) char bytes[];
};

struct ArenaCleanup {
    struct ArenaCleanup *next;
    void *object;
    void (*release)(void *);
};

void mem_exhausted(void) {
    fputs(
        "spwatch: out of memory; free some, or read less at once with --last or a narrower scope\n",
        stderr);
    _Exit(2);
}

void *mem_required(void *block) {
    if (!block)
        mem_exhausted();
    return block;
}

void *mem_alloc(size_t size) {
    return mem_required(malloc(size ? size : 1));
}

void *mem_zeroed(size_t count, size_t size) {
    return mem_required(calloc(count ? count : 1, size));
}

void *vec_grow(void *at, size_t count, size_t *cap, size_t size) {
    *cap = MAX_OF(MAX_OF(count, *cap * 2), 4);
    return mem_required(realloc(at, *cap * size));
}

void *vec_reach(void *at, size_t index, size_t *n, size_t *cap, size_t size) {
    char *bytes = vec_room(at, index + 1, cap, size);
    memset(bytes + *n * size, 0, (index + 1 - *n) * size);
    *n = index + 1;
    return bytes;
}

void mem_sort(void *at, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    if (count > 1)
        qsort(at, count, size, compare);
}

void *arena_alloc(Arena *arena, size_t size) {
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->blocks || arena->used + size > arena->blocks->size) {
        size_t room = MAX_OF(size, (size_t)BLOCK_BYTES);
        struct ArenaBlock *block = mem_alloc(sizeof *block + room);
        block->next = arena->blocks;
        block->size = room;
        arena->blocks = block;
        arena->used = 0;
    }
    void *memory = arena->blocks->bytes + arena->used;
    arena->used += size;
    return memset(memory, 0, size);
}

void *arena_room(Arena *arena, void *at, size_t n, size_t *cap, size_t size) {
    if (at && n < *cap)
        return at;
    *cap = MAX_OF(n * 2, 4);
    void *larger = arena_alloc(arena, *cap * size);
    return at ? memcpy(larger, at, n * size) : larger;
}

void arena_own(Arena *arena, void *object, void (*release)(void *)) {
    struct ArenaCleanup *cleanup = ARENA_NEW(arena, struct ArenaCleanup);
    *cleanup = (struct ArenaCleanup){arena->cleanups, object, release};
    arena->cleanups = cleanup;
}

void arena_clear(Arena *arena) {
    for (; arena->cleanups; arena->cleanups = arena->cleanups->next)
        arena->cleanups->release(arena->cleanups->object);
    while (arena->blocks && arena->blocks->next) {
        struct ArenaBlock *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    arena->used = 0;
}

void arena_free(Arena *arena) {
    arena_clear(arena);
    free(arena->blocks);
    arena->blocks = NULL;
}
