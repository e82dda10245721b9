/* Queues of fixed-size elements. Zeroed but for `size` (and a heap's `before`) is empty. */
#pragma once

#include "analyzer/base/mem.h"

/* First in, first out. */
typedef struct {
    size_t size; /* of an element */
    char *bytes;
    size_t head, n, cap;
} Queue;

#define QUEUE_OF(Type) ((Queue){.size = sizeof(Type)})
#define QUEUE_AT(Type, queue, index) (*(Type *)queue_at(queue, index))
#define QUEUE_PUSH(Type, queue) (*(Type *)queue_push(queue))
#define QUEUE_POP(Type, queue) (*(Type *)queue_pop(queue))

void queue_grow(Queue *queue);
void queue_free(Queue *queue);

static inline void *queue_at(const Queue *queue, size_t index) {
    return queue->bytes + ((queue->head + index) & (queue->cap - 1)) * queue->size;
}
/* Room for a new last element. */
static inline void *queue_push(Queue *queue) {
    if (queue->n == queue->cap)
        queue_grow(queue);
    return queue_at(queue, queue->n++);
}
/* Removes the first element, which stays readable until the next push. */
static inline void *queue_pop(Queue *queue) {
    void *first = queue_at(queue, 0);
    queue->head++;
    queue->n--;
    return first;
}

/* The element that is `before` all others comes out first. */
typedef struct {
    size_t size;
    bool (*before)(const void *a, const void *b);
    char *bytes;
    size_t n, cap;
} Heap;

#define HEAP_AT(Type, heap, index) (((Type *)(void *)(heap)->bytes)[index])

void heap_push(Heap *heap, const void *element);
/* Removes HEAP_AT(0). */
void heap_pop(Heap *heap);
void heap_free(Heap *heap);
