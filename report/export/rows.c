/* NDJSON and CSV: a row for each record, with the same columns. */

#include "analyzer/base/escape.h"
#include "analyzer/model/fields.h"
#include "analyzer/model/record_text.h"
#include "report/export/export.h"

/* A NULL text is null, and so is a NAN. */
typedef struct {
    const char *name;
    bool is_number;
    TextKind kind;
    Str text;
    double number;
} Column;

enum { COLUMN_COUNT = 14 };

static Column text_column(const char *name, TextKind kind, Str text) {
    return (Column){.name = name, .kind = kind, .text = text.n ? text : (Str){0}};
}

static Column number_column(const char *name, double number) {
    return (Column){.name = name, .is_number = true, .number = number};
}

/* The texts last until the scratch buffer is used again. */
static void fill_columns(Export *export, Record *record, Column *columns) {
    bool is_interval = record->kind == RECORD_INTERVAL;
    Buf *scratch = &export->scratch;
    scratch->n = 0;
    stamp_write_full(scratch, record->stamp);
    size_t source_at = scratch->n;
    evidence_write_source(scratch, export->evidence, record);
    bool has_start = record->stamp.kind != STAMP_NONE && record->pairing != PAIRING_ORPHAN;
    const Column filled[COLUMN_COUNT] = {
        text_column("type", TEXT_NAME, str_of(is_interval ? "interval" : "event")),
        text_column("subsystem", TEXT_NAME, record->topic->subsystem),
        text_column("category", TEXT_NAME, record->topic->category),
        text_column("name", TEXT_NAME, record->topic->name),
        text_column("time", TEXT_NAME, str_head(buf_str(scratch), source_at)),
        number_column("startMs", has_start ? ns_to_ms(record->start_ns) : NAN),
        number_column("durationMs", record_has_duration(record) ? record_duration_ms(record) : NAN),
        text_column("outcome", TEXT_WORD, record_outcome(record)),
        text_column("pairing", TEXT_NAME,
                    str_of(is_interval ? pairing_names[record->pairing] : NULL)),
        text_column("process", record_process_kind(record), str_basename(record->process_path)),
        number_column("pid", record->pid != NO_PID ? (double)record->pid : NAN),
        number_column("thread", record->has_thread ? (double)record->thread : NAN),
        text_column("message", record_message_kind(record), record->message),
        text_column("source", TEXT_NAME, str_skip(buf_str(scratch), source_at)),
    };
    memcpy(columns, filled, sizeof filled);
}

/* As a text, since no double holds 64 bits. Only a signpost from the input has one. */
static void write_signpost_id(JsonOut *json, const Record *record) {
    bool is_signpost = record->event_type == EVENT_SIGNPOST && record->topic->owner == OWNER_INPUT;
    if (is_signpost)
        json_big(json, "id", record->id);
    else
        json_string(json, "id", NULL);
}

static void write_json_line(Export *export, Record *record) {
    Column columns[COLUMN_COUNT];
    JsonOut json = {.out = &export->out, .redactor = export->redactor};
    fill_columns(export, record, columns);
    json_open(&json, NULL, '{');
    for (const Column *column = columns; column < columns + COLUMN_COUNT; column++) {
        if (column->is_number)
            json_number(&json, column->name, column->number);
        else
            json_tagged(&json, column->name, column->kind, column->text);
    }
    write_signpost_id(&json, record);
    record_write_fields(&json, "fields", record);
    if (export->labels.n)
        labels_write_json(&json, export->labels);
    json_close(&json, '}');
}

static void write_csv_row(Export *export, Record *record) {
    Column columns[COLUMN_COUNT];
    Buf *out = &export->out;
    Buf resolved = {0};
    fill_columns(export, record, columns);
    for (const Column *column = columns; column < columns + COLUMN_COUNT; column++) {
        Str text = redact(export->redactor, column->kind, column->text);
        if (!column->is_number)
            escape_csv(out, tagged_resolve(&resolved, export->redactor, text));
        else if (!isnan(column->number))
            write_number(out, column->number);
        buf_addc(out, ',');
    }
    buf_free(&resolved);
    export->scratch.n = 0;
    record_write_fields(&(JsonOut){.out = &export->scratch, .redactor = export->redactor}, NULL,
                        record);
    escape_csv(out, str_trim(buf_str(&export->scratch)));
    buf_addc(out, '\n');
}

static void write_csv_heading(Export *export) {
    static const Topic no_topic = {0};
    Column columns[COLUMN_COUNT];
    fill_columns(export, &(Record){.topic = &no_topic}, columns);
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        buf_printf(&export->out, "%s,", columns[i].name);
    buf_adds(&export->out, "fields\n");
}

const RecordWriter export_ndjson = {.record = write_json_line};
const RecordWriter export_csv = {.start = write_csv_heading, .record = write_csv_row};
