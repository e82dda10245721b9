#include "analyzer/model/record.h"
#include "analyzer/model/cause.h"

const char *const edge_names[] = {"", "begin", "end", "event", NULL};
const char *const scope_names[] = {"process", "thread", "system", NULL};
const char *const pairing_names[] = {"paired", "open", "orphan", "restarted", "evicted", NULL};
const char *const level_names[] = {"", "default", "info", "debug", "error", "fault", NULL};
const char *const event_type_names[] = {"",
                                        "logEvent",
                                        "signpostEvent",
                                        "activityCreateEvent",
                                        "activityTransitionEvent",
                                        "stateEvent",
                                        "timesyncEvent",
                                        "traceEvent",
                                        "userActionEvent",
                                        "lossEvent",
                                        NULL};
void draft_reset(Draft *draft, RecordKind kind, const Format *format, uint64_t line) {
    enum { STEP = 64 }; /* for more at once, gcc uses an instruction that is slow to start */
#pragma GCC unroll 8
    for (size_t at = 0; at < sizeof *draft; at += STEP)
        memset((char *)draft + at, 0, MIN_OF(sizeof *draft - at, (size_t)STEP));
    draft->record.pid = NO_PID;
    draft->record.kind = (uint8_t)kind;
    draft->record.format = format;
    draft->record.line = line;
}

void draft_set_stamp(Draft *draft, Stamp stamp) {
    draft->record.stamp = stamp;
    draft->record.time_ns = draft->record.start_ns = stamp.ns;
    draft->record.resolution_ns = stamp_resolution_ns(stamp);
}

void draft_set_duration(Draft *draft, int64_t duration_ns) {
    draft->record.kind = RECORD_INTERVAL;
    draft->record.states_duration = true;
    draft->record.start_ns = draft->record.time_ns - duration_ns;
    draft->record.stamp = stamp_plus(draft->record.stamp, -duration_ns);
}

void draft_date_back(Draft *draft, int64_t by_ns) {
    draft->record.time_ns -= by_ns;
    draft->record.start_ns -= by_ns;
    draft->record.stamp = stamp_plus(draft->record.stamp, -by_ns);
    draft->record.was_held_back = true;
}

void draft_texts(Draft *draft, Str *texts[DRAFT_TEXTS]) {
    Str *const all[DRAFT_TEXTS] = {&draft->record.process_path,
                                   &draft->record.sender_path,
                                   &draft->record.message,
                                   &draft->subsystem,
                                   &draft->category,
                                   &draft->name,
                                   &draft->end_message,
                                   &draft->boot_id};
    memcpy(texts, all, sizeof all);
}

void draft_move_to(Draft *draft, Arena *arena) {
    Str *texts[DRAFT_TEXTS];
    draft_texts(draft, texts);
    for (size_t i = 0; i < DRAFT_TEXTS; i++)
        *texts[i] = str_keep(arena, *texts[i]);
    if (draft->fields)
        draft->fields = fields_copy(arena, draft->fields);
    draft->message_fields = NULL;
}

void draft_preview(Draft *draft, DraftSink sink) {
    if (draft->delivery != DELIVERY_ONCE)
        return;
    Draft preview = *draft;
    preview.delivery = DELIVERY_PREVIEW;
    draft->delivery = DELIVERY_AFTER_PREVIEW;
    sink.take(sink.context, &preview);
}

void record_store_free(RecordStore *store) {
    pool_free(&store->pool);
    fields_free(&store->scratch);
}

static Pool *pool_of(const Topic *topic) {
    return topic->store ? &topic->store->pool : NULL;
}

static inline Str append(char **to, Str s) {
    if (s.n)
        memcpy(*to, s.p, s.n);
    *to += s.n;
    return (Str){*to - s.n, s.n};
}

static Str append_unescaped(char **to, Str s) {
    const char *start = *to;
    for (Str before; str_chr(s, '\\') && str_cut(&s, "\\134", &before);) {
        append(to, before);
        append(to, STR("\\"));
    }
    append(to, s);
    return str_between(start, *to);
}

static Record *copy(const Draft *draft, const Topic *topic, Str message) {
    const Record *from = &draft->record;
    size_t size = sizeof *from + message.n + from->process_path.n + from->sender_path.n;
    Record *record = pool_take(pool_of(topic), size);
    char *text = (char *)(record + 1);
    *record = *from;
    record->topic = topic;
    record->refs = 1;
    record->size = (uint32_t)size;
    record->process_path = append(&text, from->process_path);
    record->sender_path = append(&text, from->sender_path);
    record->message = draft->octal ? append_unescaped(&text, message) : append(&text, message);
    return record;
}

static Record *copy_as_edge(const Draft *draft, const Topic *topic, Edge edge) {
    Record *record =
        copy(draft, topic, edge == EDGE_BEGIN ? draft->record.message : draft->end_message);
    record->kind = RECORD_SIGNPOST;
    record->edge = (uint8_t)edge;
    record->ordered_by_start = false;
    record->start_ns = record->time_ns = edge == EDGE_BEGIN ? record->start_ns : record->time_ns;
    return record;
}

static size_t bytes_outside(Str message, Str text) {
    return str_lies_in(text, message) ? 0 : text.n;
}

/* A text that lies in the message needs no copy, since the record has the message. */
static inline Str keep_text(const Record *record, Str message, Str text, char **copies) {
    if (str_lies_in(text, message))
        return (Str){record->message.p + (text.p - message.p), text.n};
    return text.p ? append(copies, text) : text;
}

/* `message` is the record's, or what that is a copy of. */
static void keep_fields(Record *record, Str message, const Field *fields, size_t count) {
    record->has_fields = true;
    if (!count)
        return;
    size_t size = count * sizeof(Field);
    for (size_t i = 0; i < count; i++)
        size += bytes_outside(message, fields[i].key) + bytes_outside(message, fields[i].text);
    Field *kept = pool_take(pool_of(record->topic), size);
    char *copies = (char *)(kept + count);
    for (size_t i = 0; i < count; i++) {
        kept[i] = fields[i];
        kept[i].key = keep_text(record, message, fields[i].key, &copies);
        kept[i].text = keep_text(record, message, fields[i].text, &copies);
    }
    record->fields = kept;
    record->field_count = (uint32_t)count;
    record->fields_size = (uint32_t)size;
}

/* Gives the record `given`, which may be NULL, and then the fields of its message. */
static void attach_fields(Record *record, const FieldList *given) {
    RecordStore *store = record->topic->store;
    FieldList own = {0};
    FieldList *fields = store ? &store->scratch : &own;
    fields_clear(fields);
    fields_add_all(fields, given);
    fields_add_message(fields, record->message);
    keep_fields(record, record->message, fields->list.at, fields->list.n);
    if (!store)
        fields_free(&own);
}

void record_parse_fields(Record *record) {
    record->has_fields = true;
    if (record->message.n)
        attach_fields(record, NULL);
}

void record_put_field(Record *record, Str key, Str text) {
    if (!record->has_fields)
        record_parse_fields(record);
    Record before = *record;
    FieldList fields = {0};
    fields_add(&fields, key, text);
    for (uint32_t i = 0; i < before.field_count; i++)
        if (!str_eq(before.fields[i].key, key))
            VEC_PUSH(fields.list, before.fields[i]);
    keep_fields(record, record->message, fields.list.at, fields.list.n);
    if (before.fields)
        pool_give(pool_of(record->topic), before.fields, before.fields_size);
    fields_free(&fields);
}

/* Never later, or the bytes that a record counts for would depend on where a block ended. */
static void attach_read_fields(Record *record, const Draft *draft) {
    const MessageFields *parsed = draft->message_fields;
    /* A message that had \134 in it has become shorter. */
    if (parsed && parsed->message.p == draft->record.message.p &&
        parsed->message.n == draft->record.message.n && parsed->message.n == record->message.n)
        keep_fields(record, parsed->message, parsed->at, parsed->count);
    else
        record_parse_fields(record);
}

Record *record_keep(const Draft *draft, const Topic *topic) {
    Record *record =
        copy(draft, topic, draft->end_message.n ? draft->end_message : draft->record.message);
    if (record->ordered_by_start && record->event_type == EVENT_SIGNPOST) {
        record->begin = copy_as_edge(draft, topic, EDGE_BEGIN);
        if (record->pairing == PAIRING_PAIRED)
            record->end = copy_as_edge(draft, topic, EDGE_END);
    }
    if (draft->fields)
        attach_fields(record->end     ? record->end
                      : record->begin ? record->begin
                                      : record,
                      draft->fields);
    else if (draft->has_read_fields)
        attach_read_fields(record, draft);
    return record;
}

Record *record_outline(const Record *record) {
    Str process = record->is_hang ? record->process_path : str_basename(record->process_path);
    size_t size = sizeof(Record) + process.n;
    Record *outline = pool_take(pool_of(record->topic), size);
    char *text = (char *)(outline + 1);
    *outline = (Record){.topic = record->topic,
                        .time_ns = record->time_ns,
                        .start_ns = record->start_ns,
                        .stamp = record->stamp,
                        .line = record->line,
                        .refs = 1,
                        .size = (uint32_t)size,
                        .format = record->format,
                        .process_path = append(&text, process),
                        .is_hang = record->is_hang,
                        .is_untimed = record->is_untimed,
                        .pid = record->pid,
                        .input = record->input,
                        .kind = record->kind,
                        .pairing = record->pairing,
                        .reach = record->reach,
                        .life = record->life,
                        .is_chain_link = record->is_chain_link,
                        .states_duration = record->states_duration,
                        .samples = record->samples,
                        .spans_loss = record->spans_loss};
    if (record->explanation) {
        outline->explanation = NEW(Explanation);
        *outline->explanation = *record->explanation;
    }
    return outline;
}

Record *record_keep_place(Record *record) {
    return record->explanation ? record_ref(record) : record_outline(record);
}

Record *interval_new(const Topic *topic, Record *begin, Record *end) {
    Record *interval = pool_take(pool_of(topic), sizeof *interval);
    const Record *first = begin ? begin : end;
    *interval = *first;
    interval->topic = topic;
    interval->refs = 1;
    interval->kind = RECORD_INTERVAL;
    interval->edge = EDGE_NONE;
    interval->pairing = begin ? PAIRING_OPEN : PAIRING_ORPHAN;
    interval->start_ns = first->time_ns;
    interval->stamp = record_end_stamp(first);
    interval->fields = NULL;
    interval->explanation = NULL;
    interval->field_count = interval->fields_size = 0;
    interval->size = sizeof *interval;
    interval->has_fields = interval->ordered_by_start = interval->spans_loss = false;
    interval->states_duration = false;
    interval->is_hang = first->is_hang && topic == first->topic;
    interval->is_untimed = false;
    interval->is_chain_link = false;
    interval->reach = REACH_NOTHING;
    interval->begin = record_ref(begin);
    interval->end = record_ref(end);
    return interval;
}

void interval_close(Record *interval, PairingState state, Record *end, int64_t time_ns) {
    interval->pairing = (uint8_t)state;
    interval->time_ns = MAX_OF(time_ns, interval->start_ns);
    if (!end)
        return;
    interval->end = record_ref(end);
    interval->resolution_ns = end->resolution_ns;
    if (end->message.n)
        interval->message = end->message;
}

void record_destroy(Record *record) {
    record_unref(record->begin);
    record_unref(record->end);
    free(record->explanation);
    if (record->fields)
        pool_give(pool_of(record->topic), record->fields, record->fields_size);
    pool_give(pool_of(record->topic), record, record->size);
}
