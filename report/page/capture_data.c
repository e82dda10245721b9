#include "report/page/capture_data.h"

#include "analyzer/base/escape.h"
#include "analyzer/model/cause_text.h"
#include "report/page/sample_table.h"
#include "report/page/thinning.h"
#include "report/wording.h"

enum { MOST_DETAILS_BYTES = 2 << 20, WIDEST_NAME = 300, DETAILS_LEFT_OUT = -1 };

typedef struct {
    JsonOut json;
    const Report *report;
    const Pins *pins;
    Thinned thinned;
    int64_t clock_us; /* what the axis reads at the origin */
    SampleTable samples;
    Map details;
    size_t details_bytes;
    Buf text;
} Writer;

static int64_t floor_divide(int64_t value, int64_t step) {
    return value / step - (value % step < 0 ? 1 : 0);
}

static int64_t since_origin_us(const Writer *writer, int64_t time_ns) {
    return floor_divide(time_ns - writer->thinned.origin_ns, NS_PER_US);
}

static void write_moment(Writer *writer, const char *key, int64_t time_ns) {
    json_number(&writer->json, key, (double)since_origin_us(writer, time_ns) / 1000);
}

static void write_text(Writer *writer, const char *key) {
    json_text(&writer->json, key, buf_str(&writer->text));
    writer->text.n = 0;
}

/* The axis takes its clock from a record's stamp, so that it agrees with the findings. */
static void write_clock(Writer *writer) {
    const Thinned *thinned = &writer->thinned;
    TimelineItem model = {.start_ns = thinned->origin_ns, .is_relative = true};
    if (thinned->kept.n) {
        model = thinned->kept.at[0].item;
    } else if (writer->pins->all.n) {
        const Occurrence *first = &writer->pins->all.at[0].occurrence;
        model = (TimelineItem){.start_ns = first->start_ns,
                               .clock_ns = first->stamp.ns + first->stamp.zone_s * NS_PER_S,
                               .is_relative = first->stamp.kind == STAMP_RELATIVE};
    }
    writer->clock_us =
        floor_divide(model.clock_ns, NS_PER_US) - since_origin_us(writer, model.start_ns);
    json_number(&writer->json, "clockUs", (double)writer->clock_us);
    json_bool(&writer->json, "isRelative", model.is_relative);
}

static const char *kind_of(const TimelineSeries *series) {
    if (series->topic->owner == OWNER_SPWATCH)
        return series->is_event ? "mark" : "sampling";
    return series->is_event ? "event" : "interval";
}

static void write_series(Writer *writer) {
    JsonOut *json = &writer->json;
    const Timeline *timeline = writer->report->timeline;
    json_open(json, "series", '[');
    for (size_t i = 0; i < timeline->series.n; i++) {
        const TimelineSeries *series = &timeline->series.at[i];
        json_open(json, NULL, '{');
        json_count(json, "topic", series->topic->index);
        json_text(json, "name", utf8_fit(series->topic->name, WIDEST_NAME));
        json_text(json, "subsystem", utf8_fit(series->topic->subsystem, WIDEST_NAME));
        json_text(json, "category", utf8_fit(series->topic->category, WIDEST_NAME));
        json_tagged(json, "outcome", TEXT_WORD, series->outcome);
        json_string(json, "pairing", pairing_names[series->pairing]);
        json_string(json, "kind", kind_of(series));
        json_number(json, "resolutionMs", ns_to_ms(series->resolution_ns));
        json_count(json, "count", series->count);
        json_bool(json, "isSample", series->is_sample);
        json_bool(json, "hasLane", writer->thinned.has_lane[i]);
        json_bool(json, "lacksVerdicts",
                  bar_verdicts_are_partial(writer->report->results, series->topic));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static int64_t details_place(Writer *writer, const TimelineItem *item) {
    if (!item->details_size)
        return DETAILS_LEFT_OUT;
    timeline_read_details(&writer->text, writer->report->timeline, item);
    Str details = buf_str(&writer->text);
    const MapEntry *entry = map_find(&writer->details, details);
    if (!entry && writer->details_bytes + details.n <= MOST_DETAILS_BYTES) {
        entry = map_put(&writer->details, details);
        writer->details_bytes += details.n;
    }
    writer->text.n = 0;
    return entry ? (int64_t)entry->place : DETAILS_LEFT_OUT;
}

/* How many milliseconds its own stamp is ahead of the axis, as after a change of zone. */
static int64_t skew_ms(const Writer *writer, const TimelineItem *item) {
    int64_t axis_us = writer->clock_us + since_origin_us(writer, item->start_ns);
    return floor_divide(item->clock_ns, NS_PER_MS) - floor_divide(axis_us, 1000);
}

static int64_t samples_place(Writer *writer, const TimelineItem *item) {
    if (!item->is_profiled)
        return SAMPLES_NOT_TAKEN;
    return sample_table_add_interval(&writer->samples, item->samples, item->start_ns,
                                     item->start_ns + item->length_ns);
}

static void write_item(Writer *writer, const TimelineItem *item) {
    JsonOut *json = &writer->json;
    json_count(json, NULL, item->series);
    write_moment(writer, NULL, item->start_ns);
    json_number(json, NULL, ns_to_ms(item->length_ns));
    json_number(json, NULL, (double)skew_ms(writer, item));
    json_count(json, NULL, item->input);
    json_count(json, NULL, item->line);
    json_number(json, NULL, (double)details_place(writer, item));
    json_number(json, NULL, (double)samples_place(writer, item));
}

static void write_items(Writer *writer, const char *key, size_t from, size_t to) {
    json_open(&writer->json, key, '[');
    for (size_t i = from; i < to; i++)
        write_item(writer, &writer->thinned.kept.at[i].item);
    json_close(&writer->json, ']');
}

static size_t first_pin_at(const Pins *pins, const Occurrence *occurrence) {
    return pins_find(pins, occurrence->name, occurrence->start_ns, occurrence->line);
}

static void write_finding(Writer *writer, const Row *row) {
    json_string(&writer->json, "verdict", verdict_names[row->verdict]);
    json_text(&writer->json, "rule", row->rule->id);
    Buf scratch = {0};
    Str message = tagged_resolve(&scratch, writer->json.redactor, str_of(row->message));
    json_text(&writer->json, "message", utf8_fit(message, WIDEST_NAME));
    buf_free(&scratch);
    row_write_place(&writer->text, row);
    write_text(writer, "place");
}

static void write_pin(Writer *writer, const Pin *pin, double item) {
    JsonOut *json = &writer->json;
    const Occurrence *occurrence = &pin->occurrence;
    const Cause *cause = actions_find_cause(writer->report->actions, occurrence_id(occurrence));
    json_open(json, NULL, '{');
    json_number(json, "item", item);
    write_moment(writer, "from", occurrence->start_ns);
    write_moment(writer, "to", occurrence->end_ns);
    if (pin->finding) {
        write_finding(writer, pin->finding);
        cause = report_cause_of(writer->report, pin->finding);
    }
    if (cause) {
        cause_describe(&writer->text, cause);
        cause_describe_doubts(&writer->text, cause);
        write_text(writer, "cause");
    }
    json_close(json, '}');
}

static void write_pins(Writer *writer) {
    const Pins *pins = writer->pins;
    size_t *item_after = mem_zeroed(pins->all.n + 1, sizeof *item_after);
    for (size_t i = 0; i < writer->thinned.kept.n; i++)
        if (writer->thinned.kept.at[i].pin != NO_PIN)
            item_after[writer->thinned.kept.at[i].pin] = i + 1;
    json_open(&writer->json, "pins", '[');
    VEC_EACH (const Pin, pin, pins->all) {
        size_t after = item_after[first_pin_at(pins, &pin->occurrence)];
        write_pin(writer, pin, after ? (double)(after - 1) : NAN);
    }
    json_close(&writer->json, ']');
    free(item_after);
}

static void write_causes(Writer *writer, const ShownCauses *causes) {
    JsonOut *json = &writer->json;
    json_open(json, "causes", '[');
    VEC_EACH (const CauseGroup *const, each, *causes) {
        const CauseGroup *group = *each;
        json_open(json, NULL, '{');
        json_text(json, "name", utf8_fit(group->worst.name, WIDEST_NAME));
        cause_group_describe(&writer->text, group);
        write_text(writer, "text");
        json_text(json, "culprit", group->cause.blame.culprit.function);
        json_count(json, "count", group->count);
        json_number(json, "samples", (double)sample_table_add(&writer->samples, &group->samples));
        json_open(json, "longest", '[');
        VEC_EACH (const Occurrence, occurrence, group->longest) {
            json_open(json, NULL, '{');
            json_count(json, "pin", first_pin_at(writer->pins, occurrence));
            json_number(json, "length", occurrence_ms(occurrence));
            json_close(json, '}');
        }
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_verdicts(Writer *writer) {
    JsonOut *json = &writer->json;
    uint64_t unmarked = 0;
    json_open(json, "rules", '[');
    VEC_EACH (const RuleResult *const, result, writer->report->results->by_rule) {
        json_text(json, NULL, (*result)->rule->id);
        unmarked += (*result)->counts[VERDICT_FAIL] + (*result)->counts[VERDICT_WARN];
    }
    json_close(json, ']');
    json_open(json, "verdicts", '[');
    for (size_t i = 0; i < writer->thinned.kept.n; i++) {
        const BarVerdict *bar = writer->thinned.kept.at[i].verdict;
        if (!bar)
            continue;
        json_count(json, NULL, i);
        json_count(json, NULL, (uint64_t)bar->severity);
        json_count(json, NULL, bar->rule);
        unmarked -= MIN_OF(bar->findings, unmarked);
    }
    json_close(json, ']');
    json_count(json, "findingsOffBars", unmarked);
}

static void write_extent(Writer *writer) {
    JsonOut *json = &writer->json;
    const Evidence *evidence = &writer->report->results->evidence;
    write_moment(writer, "lengthMs", writer->thinned.end_ns);
    json_count(json, "unplaced", writer->report->timeline->timeless + writer->thinned.off_clock);
    json_bool(json, "hasProfile", evidence->profiles.timed_count > 0);
    json_open(json, "inputs", '[');
    VEC_EACH (Input *const, input, evidence->inputs)
        json_tagged(json, NULL, TEXT_INPUT, str_of((*input)->name));
    json_close(json, ']');
    json_open(json, "whole", '[');
    VEC_EACH (const Range, each, writer->thinned.whole) {
        json_open(json, NULL, '[');
        write_moment(writer, NULL, each->from_ns);
        write_moment(writer, NULL, each->to_ns);
        json_close(json, ']');
    }
    json_close(json, ']');
}

static void write_details(Writer *writer) {
    json_open(&writer->json, "details", '[');
    VEC_EACH (MapEntry *const, entry, writer->details.entries)
        json_raw(&writer->json, NULL, (*entry)->key.p);
    json_close(&writer->json, ']');
}

static size_t count_findings_first(const Writer *writer) {
    size_t count = 0;
    VEC_EACH (const KeptItem, each, writer->thinned.kept) {
        if (each->pin == NO_PIN || !writer->pins->all.at[each->pin].is_listed)
            break;
        count++;
    }
    return count;
}

void capture_data_write(Buf *out, const Report *report, const Pins *pins,
                        const ShownCauses *causes) {
    Map verdicts = bar_verdicts_of(report->results);
    Writer writer = {.json = {.out = out, .redactor = report->timeline->redactor},
                     .report = report,
                     .pins = pins,
                     .thinned =
                         thinned_of(report->timeline, &report->results->evidence, pins, &verdicts),
                     .samples = sample_table_new(&report->results->causes.classifier)};
    buf_adds(out, "<div id=\"capture\" hidden><script type=\"application/json\">");
    json_open(&writer.json, NULL, '{');
    write_clock(&writer);
    write_extent(&writer);
    write_series(&writer);
    write_pins(&writer);
    write_verdicts(&writer);
    /* Room for samples goes to the findings, then to the causes, then to the rest. */
    size_t findings = count_findings_first(&writer);
    write_items(&writer, "firstItems", 0, findings);
    write_causes(&writer, causes);
    write_items(&writer, "items", findings, writer.thinned.kept.n);
    write_details(&writer);
    json_open(&writer.json, "samples", '{');
    sample_table_write(&writer.json, &writer.samples);
    json_close(&writer.json, '}');
    json_close(&writer.json, '}');
    buf_adds(out, "</script></div>\n");
    thinned_free(&writer.thinned);
    map_free(&verdicts, free);
    sample_table_free(&writer.samples);
    map_free(&writer.details, NULL);
    buf_free(&writer.text);
}
