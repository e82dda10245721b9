#include "analyzer/pipeline/order.h"

#include "analyzer/base/queue.h"
#include "analyzer/base/table.h"

/* So many late records in a row are another capture, joined on behind a later one. */
enum { LATE_RUN = 2, MOST_TWINS = 200000 };

typedef struct {
    int64_t time_ns;
    uint64_t arrival;
    Record *record;
    size_t bytes;
} Held;

struct Order {
    int64_t window_ns;
    Evidence *evidence;
    RecordSink sink;

    /* Nearly every record is in order, and only passes through the queue. */
    Queue in_order;
    Heap others;
    size_t held_bytes;
    uint64_t arrivals;
    int64_t clock_ns, latest_ns, released_ns;
    int late_run;

    int64_t moment_ns;
    Map twins; /* how often each record of this moment has come, and been let through */
};

static bool held_before(const void *left, const void *right) {
    const Held *a = left, *b = right;
    return a->time_ns != b->time_ns ? a->time_ns < b->time_ns : a->arrival < b->arrival;
}

Order *order_new(int64_t window_ns, Evidence *evidence, RecordSink sink) {
    Order *order = NEW(Order);
    *order = (Order){.window_ns = window_ns,
                     .evidence = evidence,
                     .sink = sink,
                     .in_order = QUEUE_OF(Held),
                     .others = {.size = sizeof(Held), .before = held_before}};
    order->clock_ns = -2 * TIME_LIMIT_NS;
    order->latest_ns = order->clock_ns;
    order->released_ns = order->clock_ns;
    return order;
}

void order_free(Order *order) {
    while (order->in_order.n)
        record_unref(QUEUE_POP(Held, &order->in_order).record);
    for (size_t i = 0; i < order->others.n; i++)
        record_unref(HEAP_AT(Held, &order->others, i).record);
    queue_free(&order->in_order);
    heap_free(&order->others);
    map_free(&order->twins, NULL);
    free(order);
}

/* Identical records count as often as in the input that has most of them. */
static OUT_OF_LINE bool is_repeat(Order *order, const Record *record) {
    if (FORMAT_HAS(record, is_export) || record->samples || record->kind == RECORD_LOSS ||
        record_is_ours(record))
        return false;
    if (record->time_ns != order->moment_ns || order->twins.entries.n > MOST_TWINS)
        map_free(&order->twins, NULL);
    order->moment_ns = record->time_ns;
    const uint64_t facts[] = {record->topic->index,  record->id,   record->thread,
                              (uint64_t)record->pid, record->edge, (uintptr_t)record->format};
    uint64_t hash =
        str_hash(record->message, str_hash((Str){(const char *)facts, sizeof facts}, 0));
    for (uint32_t i = 0; FORMAT_HAS(record, needs_mapping) && i < record->field_count; i++)
        hash = str_hash(record->fields[i].text, str_hash(record->fields[i].key, hash));
    uint64_t hash_in_input = hash_mix(hash, record->input);
    int64_t in_input = ++map_put(&order->twins, KEY_OF(hash_in_input))->number;
    int64_t *let_through = &map_put(&order->twins, KEY_OF(hash))->number;
    if (in_input <= *let_through)
        return true;
    *let_through = in_input;
    return false;
}

/* Whether its coming says nothing of how far the input has got. */
static bool is_aside(const Record *record) {
    return record_is_ours(record) || record->was_held_back;
}

static inline void pass_on(Order *order, Record *record) {
    if (order->evidence->inputs.n < 2 || !is_repeat(order, record))
        order->sink.take(order->sink.context, record);
    record_unref(record);
}

/* Passes on the earliest record if it is from before `limit_ns`. */
static inline bool release(Order *order, int64_t limit_ns) {
    const Held *queued = order->in_order.n ? queue_at(&order->in_order, 0) : NULL;
    const Held *other = order->others.n ? &HEAP_AT(Held, &order->others, 0) : NULL;
    const Held *first = !other || (queued && held_before(queued, other)) ? queued : other;
    if (!first || first->time_ns >= limit_ns)
        return false;
    Held held = *first;
    if (first == queued)
        queue_pop(&order->in_order);
    else
        heap_pop(&order->others);
    order->held_bytes -= held.bytes;
    if (!is_aside(held.record))
        order->released_ns = held.time_ns;
    pass_on(order, held.record);
    return true;
}

void order_flush(Order *order) {
    while (release(order, INT64_MAX)) {
    }
}

/* Moves the clock with a record of the input, and counts it if it is late. */
static void note_arrival(Order *order, int64_t time_ns) {
    if (time_ns < order->latest_ns - order->window_ns || time_ns < order->released_ns)
        evidence_note(order->evidence, PROBLEM_LATE);
    order->latest_ns = MAX_OF(order->latest_ns, time_ns);
    order->late_run =
        time_ns < order->clock_ns - order->window_ns - 60 * NS_PER_S ? order->late_run + 1 : 0;
    if (order->late_run == LATE_RUN) {
        while (release(order, order->clock_ns + 1)) {
        }
        order->clock_ns = time_ns;
    }
    order->clock_ns = MAX_OF(order->clock_ns, time_ns);
}

void order_add(Order *order, Record *record) {
    if (record->stamp.kind == STAMP_NONE) {
        pass_on(order, record);
        return;
    }
    Held held = {.time_ns = record_order_ns(record),
                 .arrival = order->arrivals++,
                 .record = record,
                 .bytes = record_bytes(record)};
    if (!is_aside(record) && record->kind != RECORD_LOSS && record->event_type != EVENT_TIMESYNC)
        note_arrival(order, held.time_ns);
    Queue *queue = &order->in_order;
    if (is_aside(record) ||
        (queue->n && held.time_ns < QUEUE_AT(Held, queue, queue->n - 1).time_ns))
        heap_push(&order->others, &held);
    else
        QUEUE_PUSH(Held, queue) = held;
    order->held_bytes += held.bytes;
    while (release(order, order->clock_ns - order->window_ns)) {
    }
    while (queue->n + order->others.n > MOST_REORDERED || order->held_bytes > MOST_REORDERED_BYTES)
        release(order, INT64_MAX);
}
