/* Trace events, which Perfetto opens. */
#include "analyzer/model/fields.h"
#include "analyzer/model/record_text.h"
#include "report/export/export.h"

static void open_trace_event(Export *export, const Record *record, Str name, const char *phase,
                             int64_t time_ns) {
    JsonOut *json = &export->trace;
    json_open(json, NULL, '{');
    json_text(json, "name", name);
    json_text(json, "cat", record->topic->category.n ? record->topic->category : STR("spwatch"));
    json_string(json, "ph", phase);
    time_ns = MAX_OF(time_ns, 0);
    export->scratch.n = 0;
    buf_printf(&export->scratch, "%lld.%03d", (long long)(time_ns / NS_PER_US),
               (int)(time_ns % NS_PER_US));
    json_raw(json, "ts", buf_cstr(&export->scratch));
    json_number(json, "pid", MAX_OF(record->pid, 0));
    json_count(json, "tid", record->thread & INT32_MAX);
}

static void name_process(Export *export, const Record *record) {
    if (!record->process_path.n || map_find(&export->named_pids, KEY_OF(record->pid)) ||
        export->named_pids.entries.n >= PID_SLOTS)
        return;
    map_put(&export->named_pids, KEY_OF(record->pid));
    open_trace_event(export, record, STR("process_name"), "M", 0);
    json_open(&export->trace, "args", '{');
    json_tagged(&export->trace, "name", record_process_kind(record),
                str_basename(record->process_path));
    json_close(&export->trace, '}');
    json_close(&export->trace, '}');
}

/* Each interval is an async pair with an id of its own, so that those which cross stay apart. */
static void write_trace_events(Export *export, Record *record) {
    JsonOut *json = &export->trace;
    bool has_extent = record->kind == RECORD_INTERVAL && record->pairing != PAIRING_ORPHAN;
    char *id = format_new("0x%llx", (unsigned long long)export->count);
    name_process(export, record);
    open_trace_event(export, record, record->topic->name, has_extent ? "b" : "i", record->start_ns);
    if (has_extent)
        json_string(json, "id", id);
    else
        json_string(json, "s", "t"); /* an instant's scope: its thread */
    json_open(json, "args", '{');
    if (record->kind == RECORD_INTERVAL)
        json_string(json, "pairing", pairing_names[record->pairing]);
    if (record_outcome(record).n)
        json_tagged(json, "outcome", TEXT_WORD, record_outcome(record));
    record_write_fields(json, "fields", record);
    json_close(json, '}');
    json_close(json, '}');
    if (has_extent) {
        open_trace_event(export, record, record->topic->name, "e", record->time_ns);
        json_string(json, "id", id);
        json_close(json, '}');
    }
    free(id);
}

static void start_trace(Export *export) {
    export->trace =
        (JsonOut){.out = &export->out, .redactor = export->redactor, .indented_depth = 2};
    json_open(&export->trace, NULL, '{');
    json_string(&export->trace, "displayTimeUnit", "ms");
    json_open(&export->trace, "traceEvents", '[');
}

static void finish_trace(Export *export) {
    json_close(&export->trace, ']');
    json_close(&export->trace, '}');
}

const RecordWriter export_trace = {
    .start = start_trace, .record = write_trace_events, .finish = finish_trace};
