#include "analyzer/base/queue.h"

#include <string.h>

void queue_grow(Queue *queue) {
    size_t cap = queue->cap ? queue->cap * 2 : 16;
    char *bytes = mem_alloc(cap * queue->size);
    for (size_t i = 0; i < queue->n; i++)
        memcpy(bytes + i * queue->size, queue_at(queue, i), queue->size);
    free(queue->bytes);
    *queue = (Queue){.size = queue->size, .bytes = bytes, .n = queue->n, .cap = cap};
}

void queue_free(Queue *queue) {
    free(queue->bytes);
    *queue = (Queue){.size = queue->size};
}

static char *slot(const Heap *heap, size_t index) {
    return heap->bytes + index * heap->size;
}

void heap_push(Heap *heap, const void *element) {
    heap->bytes = vec_room(heap->bytes, heap->n + 1, &heap->cap, heap->size);
    size_t hole = heap->n++;
    for (; hole && heap->before(element, slot(heap, (hole - 1) / 2)); hole = (hole - 1) / 2)
        memcpy(slot(heap, hole), slot(heap, (hole - 1) / 2), heap->size);
    memcpy(slot(heap, hole), element, heap->size);
}

void heap_pop(Heap *heap) {
    const char *last = slot(heap, --heap->n);
    size_t hole = 0;
    for (size_t child; (child = hole * 2 + 1) < heap->n; hole = child) {
        if (child + 1 < heap->n && heap->before(slot(heap, child + 1), slot(heap, child)))
            child++;
        if (!heap->before(slot(heap, child), last))
            break;
        memcpy(slot(heap, hole), slot(heap, child), heap->size);
    }
    memmove(slot(heap, hole), last, heap->size);
}

void heap_free(Heap *heap) {
    free(heap->bytes);
    heap->bytes = NULL;
    heap->n = heap->cap = 0;
}
