#include "analyzer/model/shown.h"

#include "analyzer/model/fields.h"

static Redactor *redactor_of(const Record *record) {
    return record->topic->store ? record->topic->store->redactor : NULL;
}

Str record_shown_outcome(Record *record) {
    return redact(redactor_of(record), TEXT_WORD, record_outcome(record));
}

static Str shown_as(const Record *record, TextKind kind, Str text) {
    return str_eq(text, record->topic->name) ? text : redact(redactor_of(record), kind, text);
}

Str record_shown_text(const Record *record, Str text) {
    return shown_as(record, TEXT_FREE, text);
}

Str record_shown_message(Record *record) {
    if (!redactor_of(record) || !record->message.n)
        return record->message;
    return str_eq(record->message, record_outcome(record))
               ? record_shown_outcome(record)
               : record_shown_text(record, record->message);
}

TextKind record_process_kind(const Record *record) {
    bool may_name_device =
        FORMAT_HAS(record, may_name_device) && str_chr(record->process_path, ' ');
    return may_name_device ? TEXT_FREE : TEXT_NAME;
}

Str record_shown_process(const Record *record) {
    return redact(redactor_of(record), record_process_kind(record),
                  str_basename(record->process_path));
}

static Field shown_field(const Record *record, const Field *field) {
    Redactor *redactor = redactor_of(record);
    Str key = redact(redactor, field->is_nested ? TEXT_NESTED_KEY : TEXT_KEY, field->key);
    Str text = shown_as(record, redactor_kind_under(redactor, key), field->text);
    return (Field){.key = key, .text = text};
}

typedef struct {
    const Record *record;
    JsonOut *json;
    Buf *line;
} Writing;

static void write_field(void *context, const Field *field) {
    const Writing *writing = context;
    Field shown = shown_field(writing->record, field);
    json_key(writing->json, shown.key);
    json_text_or_null(writing->json, NULL, shown.text);
}

void record_write_fields(JsonOut *json, const char *key, Record *record) {
    json_open(json, key, '{');
    record_each_field(record, write_field, &(Writing){.record = record, .json = json});
    json_close(json, '}');
}

static void describe_field(void *context, const Field *field) {
    const Writing *writing = context;
    Field shown = shown_field(writing->record, field);
    buf_printf(writing->line, " %.*s=%.*s", STR_ARG(shown.key),
               STR_ARG(shown.text.p ? shown.text : STR("null")));
}

void record_describe_unended(Buf *out, const Record *interval) {
    buf_printf(out, "%.*s has not ended", STR_ARG(interval->topic->name));
    if (interval->time_ns == interval->start_ns)
        return;
    buf_adds(out, " after ");
    write_duration(out, record_duration_ms(interval));
}

void record_describe(Buf *out, Record *record) {
    enum { LONGEST = 300 };
    Buf text = {0};
    if (record_is_unended(record))
        record_describe_unended(&text, record);
    else
        buf_add(&text, record->topic->name);
    if (record_is_edge(record))
        buf_printf(&text, " %s", edge_names[record->edge]);
    if (record_has_duration(record)) {
        buf_addc(&text, ' ');
        write_measured(&text, record_duration_ms(record), record->resolution_ns);
    }
    if (record->message.n)
        buf_separate(&text, ": ");
    buf_add(&text, record_shown_message(record));
    if (!record->message.n || redactor_of(record)) /* a token hides the message's numbers */
        record_each_field(record, describe_field, &(Writing){.record = record, .line = &text});
    buf_add(out, str_head(str_trim(buf_str(&text)), LONGEST));
    if (text.n > LONGEST + 1)
        buf_printf(out, "... %zu more bytes", text.n - LONGEST);
    buf_free(&text);
}
