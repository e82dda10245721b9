/* Queues in which any number of drafts can wait, with all their texts, in bounded memory. They
 * share one temporary file. */
#pragma once

#include "analyzer/base/spill.h"
#include "analyzer/model/record.h"

typedef struct {
    uint64_t oldest, newest, count;
} QueueEnds;

/* Zeroed is empty. */
typedef struct {
    Spill *spill; /* made at the first push; its error says why drafts were lost */
    uint64_t used, count;
    VEC(QueueEnds) ends;
    FieldList popped;
} DraftQueues;
void draft_queues_free(DraftQueues *queues);

/* Queues are numbered from 0. */
void draft_queues_push(DraftQueues *queues, size_t number, const Draft *draft);
static inline bool draft_queues_is_empty(const DraftQueues *queues, size_t number) {
    return number >= queues->ends.n || !queues->ends.at[number].count;
}
/* Removes the oldest, whose texts last until the next call. False if there is none. */
bool draft_queues_pop(DraftQueues *queues, size_t number, Draft *draft);
