#include "report/timeline.h"

#include "analyzer/base/escape.h"
#include "analyzer/model/cause_text.h"
#include "analyzer/model/fields.h"
#include "analyzer/model/record_text.h"
#include "analyzer/stats/tables.h"

enum { MEMORY_BYTES = 16 << 20, MOST_DETAILS_BYTES = 256 << 20, LONGEST_DETAILS = 8 << 10 };

Timeline *timeline_new(Redactor *redactor) {
    Timeline *timeline = NEW(Timeline);
    timeline->redactor = redactor;
    timeline->items = spill_new(MEMORY_BYTES);
    timeline->details = spill_new(MEMORY_BYTES);
    return timeline;
}

void timeline_free(Timeline *timeline) {
    if (!timeline)
        return;
    spill_free(timeline->items);
    spill_free(timeline->details);
    map_free(&timeline->places, NULL);
    buf_free(&timeline->scratch);
    buf_free(&timeline->text);
    free(timeline->outcomes_by_topic.at);
    free(timeline->series.at);
    free(timeline);
}

static Str series_key(Buf *key, const Record *record, Str outcome) {
    const size_t kind[] = {record->topic->index, record->kind == RECORD_INTERVAL, record->pairing};
    key->n = 0;
    buf_add(key, KEY_OF(kind));
    buf_add(key, outcome);
    return buf_str(key);
}

static bool is_sample(const Record *record) {
    return FORMAT_HAS(record, is_export) && record->kind == RECORD_DATA &&
           topic_is_profile(record->topic);
}

static uint32_t count_in_series(Timeline *timeline, Record *record) {
    bool is_event = record->kind != RECORD_INTERVAL;
    Str outcome = is_event ? STR("") : str_head(record_outcome(record), LONGEST_OUTCOME);
    size_t *outcomes = VEC_SLOT(timeline->outcomes_by_topic, record->topic->index);
    Str key = series_key(&timeline->scratch, record, outcome);
    if (outcome.n && *outcomes >= MOST_OUTCOMES && !map_find(&timeline->places, key)) {
        outcome = STR(OTHER_OUTCOMES);
        key = series_key(&timeline->scratch, record, outcome);
    }
    const MapEntry *entry = map_put(&timeline->places, key);
    if (entry->place == timeline->series.n) {
        *outcomes += 1;
        VEC_PUSH(timeline->series,
                 (TimelineSeries){.topic = record->topic,
                                  .outcome = str_skip(entry->key, key.n - outcome.n),
                                  .pairing = (PairingState)record->pairing,
                                  .is_event = is_event,
                                  .is_sample = is_sample(record)});
    }
    TimelineSeries *series = &timeline->series.at[entry->place];
    series->count++;
    series->longest_ns = MAX_OF(series->longest_ns, record->time_ns - record->start_ns);
    series->resolution_ns = MAX_OF(series->resolution_ns, record->resolution_ns);
    return (uint32_t)entry->place;
}

static void write_unless_empty(JsonOut *json, const char *key, TextKind kind, Str text) {
    if (text.n)
        json_tagged(json, key, kind, text);
}

static void write_message(JsonOut *json, const char *key, Record *record) {
    if (record)
        write_unless_empty(json, key, record_message_kind(record), record->message);
}

static void write_logged_texts(JsonOut *json, Record *record) {
    write_message(json, "begin", record->begin);
    write_message(json, "end", record->end);
    if (!record->begin && !record->end)
        write_message(json, "message", record);
    record_write_fields(json, "fields", record);
}

static Str details_of(Timeline *timeline, Record *record, bool with_texts) {
    const Cause *cause = explanation_cause(record->explanation);
    JsonOut json = {.out = &timeline->text, .redactor = timeline->redactor};
    timeline->text.n = 0;
    json_open(&json, NULL, '{');
    if (with_texts)
        write_logged_texts(&json, record);
    write_unless_empty(&json, "process", record_process_kind(record),
                       str_basename(record->process_path));
    if (record->pid != NO_PID)
        json_number(&json, "pid", record->pid);
    if (record->has_thread) {
        timeline->scratch.n = 0;
        buf_printf(&timeline->scratch, "0x%llx", (unsigned long long)record->thread);
        json_text(&json, "thread", buf_str(&timeline->scratch));
    }
    if (cause) {
        timeline->scratch.n = 0;
        cause_describe(&timeline->scratch, cause);
        cause_describe_doubts(&timeline->scratch, cause);
        json_text(&json, "cause", buf_str(&timeline->scratch));
        write_unless_empty(&json, "culprit", TEXT_NAME, cause->blame.culprit.function);
    }
    json_close(&json, '}');
    return str_trim(buf_str(&timeline->text));
}

static void keep_details(Timeline *timeline, Record *record, TimelineItem *item) {
    if (timeline->details_bytes >= MOST_DETAILS_BYTES)
        return;

    Str details = details_of(timeline, record, redactor_has_plenty(timeline->redactor));
    if (details.n > LONGEST_DETAILS)
        details = details_of(timeline, record, false);
    item->details_at = timeline->details_bytes;
    item->details_size = (uint32_t)details.n;
    spill_write(timeline->details, item->details_at, details);
    timeline->details_bytes += details.n;
}

void timeline_add(void *context, Record *record) {
    Timeline *timeline = context;
    if (record->stamp.kind == STAMP_NONE) {
        timeline->timeless++;
        return;
    }
    TimelineItem item = {.start_ns = record->start_ns,
                         .length_ns = record->time_ns - record->start_ns,
                         .clock_ns = record->stamp.ns + record->stamp.zone_s * NS_PER_S,
                         .line = record->line,
                         .samples = explanation_source(record->explanation),
                         .series = count_in_series(timeline, record),
                         .input = record->input,
                         .has_date = stamp_has_date(record->stamp),
                         .is_profiled = record->explanation != NULL,
                         .is_relative = record->stamp.kind == STAMP_RELATIVE};
    keep_details(timeline, record, &item);
    spill_write(timeline->items, timeline->count * sizeof item, KEY_OF(item));
    timeline->count++;
}

TimelineItem timeline_item(const Timeline *timeline, uint64_t index) {
    TimelineItem item;
    spill_read(timeline->items, index * sizeof item, &item, sizeof item);
    return item;
}

void timeline_read_details(Buf *out, const Timeline *timeline, const TimelineItem *item) {
    spill_read(timeline->details, item->details_at, buf_reserve(out, item->details_size),
               item->details_size);
    out->n += item->details_size;
}

const char *timeline_error(const Timeline *timeline) {
    const char *error = spill_error(timeline->items);
    return error ? error : spill_error(timeline->details);
}
