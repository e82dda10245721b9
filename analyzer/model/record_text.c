#include "analyzer/model/record_text.h"

#include "analyzer/base/escape.h"
#include "analyzer/model/fields.h"

enum { LONGEST_LINE = 300 };

TextKind record_process_kind(const Record *record) {
    bool may_name_device =
        FORMAT_HAS(record, may_name_device) && str_chr(record->process_path, ' ');
    return may_name_device ? TEXT_FREE : TEXT_NAME;
}

TextKind record_message_kind(Record *record) {
    if (str_eq(record->message, record->topic->name))
        return TEXT_NAME;
    return str_eq(record->message, record_outcome(record)) ? TEXT_WORD : TEXT_FREE;
}

void record_write_process(Buf *out, const Record *record) {
    write_tagged(out, record_process_kind(record), str_basename(record->process_path));
}

char *record_process_word(const Record *record) {
    if (!record->process_path.n)
        return NULL;
    Buf word = {0}, tagged = {0};
    escape_shell(&word, str_basename(record->process_path));
    write_tagged(&tagged, record_process_kind(record), buf_str(&word));
    buf_free(&word);
    return buf_take(&tagged);
}

static TextKind key_kind(const Field *field) {
    return field->is_nested ? TEXT_NESTED_KEY : TEXT_KEY;
}

static bool is_record_name(const Record *record, const Field *field) {
    return str_eq(field->text, record->topic->name);
}

typedef struct {
    const Record *record;
    JsonOut *json;
    Buf *line;
    size_t room; /* how many bytes the line may still get */
    size_t left_out;
} Writing;

static void write_field(void *context, const Field *field) {
    const Writing *writing = context;
    JsonOut *json = writing->json;
    Str key = redact(json->redactor, key_kind(field), field->key);
    TextKind kind = redactor_kind_under(json->redactor, key);
    json_key(json, key);
    json_tagged(json, NULL, is_record_name(writing->record, field) ? TEXT_NAME : kind, field->text);
}

void record_write_fields(JsonOut *json, const char *key, Record *record) {
    json_open(json, key, '{');
    record_each_field(record, write_field, &(Writing){.record = record, .json = json});
    json_close(json, '}');
}

static void describe_part(Writing *writing, const char *before, TextKind kind, Str text) {
    size_t length = strlen(before) + text.n;
    if (writing->room) {
        buf_adds(writing->line, before);
        write_tagged(writing->line, kind, utf8_head(text, writing->room));
    }
    writing->left_out += length - MIN_OF(length, writing->room);
    writing->room -= MIN_OF(length, writing->room);
}

static void describe_field(void *context, const Field *field) {
    Writing *writing = context;
    describe_part(writing, " ", key_kind(field), field->key);
    describe_part(writing, "=", is_record_name(writing->record, field) ? TEXT_NAME : TEXT_FIELD,
                  field->text.p ? field->text : STR("null"));
}

static void describe_left_out(Writing *writing) {
    if (writing->left_out)
        buf_printf(writing->line, "... %zu more bytes", writing->left_out);
    writing->left_out = 0;
}

void record_describe_unended(Buf *out, const Record *interval) {
    buf_printf(out, "%.*s has not ended", STR_ARG(interval->topic->name));
    if (interval->time_ns == interval->start_ns)
        return;
    buf_adds(out, " after ");
    write_duration(out, record_duration_ms(interval));
}

void record_describe(Buf *out, Record *record) {
    Buf head = {0};
    if (record_is_unended(record))
        record_describe_unended(&head, record);
    else
        buf_add(&head, record->topic->name);
    if (record_is_edge(record))
        buf_printf(&head, " %s", edge_names[record->edge]);
    if (record_has_duration(record)) {
        buf_addc(&head, ' ');
        write_measured(&head, record_duration_ms(record), record->resolution_ns);
    }
    Writing writing = {.record = record, .line = out, .room = LONGEST_LINE};
    describe_part(&writing, "", TEXT_NAME, str_trim(buf_str(&head)));
    if (record->message.n) {
        describe_part(&writing, head.n ? ": " : "", record_message_kind(record),
                      str_trim(record->message));
        describe_left_out(&writing);
        write_aside_tag(out); /* a token hides the message's numbers, so the fields follow it */
        writing.room = LONGEST_LINE;
    }
    record_each_field(record, describe_field, &writing);
    describe_left_out(&writing);
    if (record->message.n)
        write_aside_tag(out);
    buf_free(&head);
}
