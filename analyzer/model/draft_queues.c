#include "analyzer/model/draft_queues.h"

#include "analyzer/base/table.h"

enum { CACHE_BYTES = 4 << 20 };

/* The draft's texts follow it, and then each field with its key and text. */
typedef struct {
    uint64_t next; /* the offset of the next entry of its queue */
    size_t field_count;
    Draft draft;
} Entry;

void draft_queues_free(DraftQueues *queues) {
    if (queues->spill)
        spill_free(queues->spill);
    fields_free(&queues->popped);
    free(queues->ends.at);
}

static void append(DraftQueues *queues, Str bytes) {
    spill_write(queues->spill, queues->used, bytes);
    queues->used += bytes.n;
}

void draft_queues_push(DraftQueues *queues, size_t number, const Draft *draft) {
    QueueEnds *ends = VEC_SLOT(queues->ends, number);
    if (!queues->spill)
        queues->spill = spill_new(CACHE_BYTES);
    if (!queues->count)
        queues->used = 0;
    if (ends->count)
        spill_write(queues->spill, ends->newest + offsetof(Entry, next), KEY_OF(queues->used));
    else
        ends->oldest = queues->used;
    ends->newest = queues->used;
    ends->count++;
    queues->count++;

    Entry entry = {.draft = *draft, .field_count = draft->fields ? draft->fields->list.n : 0};
    Str *texts[DRAFT_TEXTS];
    draft_texts(&entry.draft, texts);
    append(queues, KEY_OF(entry));
    for (size_t i = 0; i < DRAFT_TEXTS; i++)
        append(queues, *texts[i]);
    for (size_t i = 0; i < entry.field_count; i++) {
        const Field *field = &draft->fields->list.at[i];
        append(queues, KEY_OF(*field));
        append(queues, field->key);
        append(queues, field->text);
    }
}

static void read_on(DraftQueues *queues, uint64_t *offset, void *bytes, size_t size) {
    spill_read(queues->spill, *offset, bytes, size);
    *offset += size;
}

/* `text` has its length already. One with a NULL pointer keeps it. */
static void read_text(DraftQueues *queues, uint64_t *offset, Str *text) {
    if (!text->p)
        return;
    char *bytes = arena_alloc(&queues->popped.storage, text->n + 1);
    read_on(queues, offset, bytes, text->n);
    text->p = bytes;
}

bool draft_queues_pop(DraftQueues *queues, size_t number, Draft *draft) {
    if (draft_queues_is_empty(queues, number) || spill_error(queues->spill))
        return false;
    QueueEnds *ends = &queues->ends.at[number];
    uint64_t offset = ends->oldest;
    Entry entry;
    read_on(queues, &offset, &entry, sizeof entry);
    ends->oldest = entry.next;
    ends->count--;
    queues->count--;

    Str *texts[DRAFT_TEXTS];
    *draft = entry.draft;
    draft->message_fields = NULL;
    draft_texts(draft, texts);
    fields_clear(&queues->popped);
    for (size_t i = 0; i < DRAFT_TEXTS; i++)
        read_text(queues, &offset, texts[i]);
    for (size_t i = 0; i < entry.field_count; i++) {
        Field field;
        read_on(queues, &offset, &field, sizeof field);
        read_text(queues, &offset, &field.key);
        read_text(queues, &offset, &field.text);
        VEC_PUSH(queues->popped.list, field);
    }
    if (draft->fields)
        draft->fields = &queues->popped;
    return !spill_error(queues->spill);
}
