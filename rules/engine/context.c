#include "rules/engine/context.h"

#include "analyzer/model/record_text.h"

Context context_new(int64_t reach_ns) {
    return (Context){.reach_ns = reach_ns, .records = QUEUE_OF(Record *), .due_ns = INT64_MAX};
}

void context_free(Context *context) {
    while (context->records.n)
        record_unref(QUEUE_POP(Record *, &context->records));
    VEC_EACH (Row *, row, context->waiting)
        row_unref(*row);
    queue_free(&context->records);
    free(context->waiting.at);
}

static int64_t reach_of(const Row *row) {
    return row->end_ns + row->rule->context_ns;
}

static bool is_near(const Row *row, const Record *record) {
    return record->time_ns >= row->start_ns - row->rule->context_ns &&
           record->time_ns <= reach_of(row);
}

static void add_line(Row *row, Record *record) {
    Buf line = {0};
    stamp_write_clock(&line, record_end_stamp(record));
    buf_separate(&line, "  ");
    record_describe(&line, record);
    VEC_PUSH(row->context, buf_take(&line));
}

/* Past the cap it keeps the nearest: half around the row's start, and half around its end. */
void context_fill(const Context *context, Row *row) {
    enum { REACH = CONTEXT_LINES / 4 };
    VEC(Record *) near = {0};
    size_t at_start = 0, at_end = 0, skipped = 0;
    for (size_t i = 0; i < context->records.n; i++) {
        Record *record = QUEUE_AT(Record *, &context->records, i);
        if (!is_near(row, record))
            continue;
        VEC_PUSH(near, record);
        if (record->time_ns < row->start_ns)
            at_start++;
        if (record->time_ns < row->end_ns)
            at_end++;
    }
    size_t first = at_start > REACH ? at_start - REACH : 0;
    size_t second = MAX_OF(at_end > REACH ? at_end - REACH : 0, first + CONTEXT_LINES / 2);
    for (size_t i = 0; i <= near.n; i++) {
        bool shown = near.n <= CONTEXT_LINES || (i >= first && i < first + CONTEXT_LINES / 2) ||
                     (i >= second && i < second + CONTEXT_LINES / 2);
        if (skipped && (shown || i == near.n))
            VEC_PUSH(row->context, format_new("... %zu more", skipped));
        skipped = shown ? 0 : skipped + 1;
        if (shown && i < near.n)
            add_line(row, near.at[i]);
    }
    free(near.at);
}

static void fill_due(Context *context, int64_t now_ns) {
    size_t kept = 0;
    context->due_ns = INT64_MAX;
    VEC_EACH (Row *, each, context->waiting) {
        Row *row = *each;
        bool is_wanted = row->refs > 1;
        if (is_wanted && reach_of(row) >= now_ns) {
            context->waiting.at[kept++] = row;
            context->due_ns = MIN_OF(context->due_ns, reach_of(row));
            continue;
        }
        if (is_wanted)
            context_fill(context, row);
        row_unref(row);
    }
    context->waiting.n = kept;
}

void context_add(Context *context, Record *record) {
    int64_t now_ns = record_order_ns(record);
    Queue *records = &context->records;
    if (now_ns > context->due_ns)
        fill_due(context, now_ns);
    while (records->n && (records->n >= CONTEXT_MEMORY ||
                          QUEUE_AT(Record *, records, 0)->time_ns < now_ns - context->reach_ns))
        record_unref(QUEUE_POP(Record *, records));
    QUEUE_PUSH(Record *, records) = record_ref(record);
}

void context_await(Context *context, Row *row) {
    row->refs++;
    VEC_PUSH(context->waiting, row);
    context->due_ns = MIN_OF(context->due_ns, reach_of(row));
    if (context->waiting.n % CONTEXT_MEMORY == 0)
        fill_due(context, INT64_MIN); /* sheds rows that were dropped */
}

void context_finish(Context *context) {
    fill_due(context, INT64_MAX);
}
