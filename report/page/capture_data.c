#include "report/page/capture_data.h"

#include "analyzer/model/cause_text.h"
#include "report/page/page.h"
#include "report/page/sample_table.h"
#include "report/page/thinning.h"
#include "report/wording.h"

enum {
    MOST_DETAILS_BYTES = 2 << 20,
    MOST_MEMBER_PINS = 10000,

    DETAILS_LEFT_OUT = -1
};

typedef struct {
    JsonOut json;
    const Report *report;
    const Pins *pins;
    Thinned thinned;
    int64_t clock_us[AXIS_PARTS]; /* what each part's clock reads at the axis's origin */
    SampleTable samples;
    Map details;
    size_t details_bytes;
    Buf text;
} Writer;

static int64_t floor_divide(int64_t value, int64_t step) {
    return value / step - (value % step < 0 ? 1 : 0);
}

static int64_t since_origin_us(const Writer *writer, size_t part, int64_t time_ns) {
    return floor_divide(axis_place_ns(&writer->thinned.axis, part, time_ns), NS_PER_US);
}

static void write_moment(Writer *writer, const char *key, size_t part, int64_t time_ns) {
    json_number(&writer->json, key, (double)since_origin_us(writer, part, time_ns) / 1000);
}

static void write_cut_to_fit(Writer *writer, const char *key, Str text) {
    Buf shown = {0};
    page_cut_to_fit(&shown, text);
    json_text(&writer->json, key, buf_str(&shown));
    buf_free(&shown);
}

static void write_text(Writer *writer, const char *key) {
    json_text(&writer->json, key, buf_str(&writer->text));
    writer->text.n = 0;
}

/* A part takes its clock from a record's stamp, so that it agrees with the findings. */
static TimelineItem clock_model(const Writer *writer, size_t part) {
    const Axis *axis = &writer->thinned.axis;
    VEC_EACH (const KeptItem, each, writer->thinned.kept)
        if (each->part == part)
            return each->item;
    VEC_EACH (const Pin, pin, writer->pins->all) {
        const Occurrence *first = &pin->occurrence;
        if (axis_part_at(axis, first->start_ns) == part)
            return (TimelineItem){.start_ns = first->start_ns,
                                  .clock_ns = first->stamp.ns + first->stamp.zone_s * NS_PER_S,
                                  .is_relative = first->stamp.kind == STAMP_RELATIVE,
                                  .has_date = stamp_has_date(first->stamp)};
    }
    return (TimelineItem){.start_ns = axis->parts[part].from_ns, .is_relative = true};
}

static void write_clocks(Writer *writer) {
    JsonOut *json = &writer->json;
    const Axis *axis = &writer->thinned.axis;
    json_open(json, "clocks", '[');
    for (size_t part = 0; part < axis->count; part++) {
        TimelineItem model = clock_model(writer, part);
        writer->clock_us[part] =
            floor_divide(model.clock_ns, NS_PER_US) - since_origin_us(writer, part, model.start_ns);
        json_open(json, NULL, '{');
        write_moment(writer, "from", part, axis->parts[part].from_ns);
        write_moment(writer, "to", part, axis->parts[part].to_ns);
        json_number(json, "originUs", (double)writer->clock_us[part]);
        json_bool(json, "isRelative", model.is_relative);
        json_bool(json, "hasDate", model.has_date);
        json_close(json, '}');
    }
    json_close(json, ']');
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
        write_cut_to_fit(writer, "name", series->topic->name);
        write_cut_to_fit(writer, "subsystem", series->topic->subsystem);
        write_cut_to_fit(writer, "category", series->topic->category);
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
static int64_t skew_ms(const Writer *writer, size_t part, const TimelineItem *item) {
    int64_t axis_us = writer->clock_us[part] + since_origin_us(writer, part, item->start_ns);
    return floor_divide(item->clock_ns, NS_PER_MS) - floor_divide(axis_us, 1000);
}

static int64_t samples_place(Writer *writer, const TimelineItem *item) {
    if (!item->is_profiled)
        return SAMPLES_NOT_TAKEN;
    return sample_table_add_interval(&writer->samples, item->samples, item->start_ns,
                                     item->start_ns + item->length_ns);
}

static void write_item(Writer *writer, size_t part, const TimelineItem *item) {
    JsonOut *json = &writer->json;
    json_count(json, NULL, item->series);
    write_moment(writer, NULL, part, item->start_ns);
    json_number(json, NULL, ns_to_ms(item->length_ns));
    json_number(json, NULL, (double)skew_ms(writer, part, item));
    json_count(json, NULL, item->input);
    json_count(json, NULL, item->line);
    json_number(json, NULL, (double)details_place(writer, item));
    json_number(json, NULL, (double)samples_place(writer, item));
}

static void write_items(Writer *writer) {
    json_open(&writer->json, "items", '[');
    VEC_EACH (const KeptItem, each, writer->thinned.kept)
        write_item(writer, each->part, &each->item);
    json_close(&writer->json, ']');
}

static size_t first_pin_at(const Pins *pins, const Occurrence *occurrence) {
    return pins_find(pins, occurrence->name, occurrence->start_ns, occurrence->line);
}

static Occurrence occurrence_of_offender(const Offender *offender) {
    return (Occurrence){.name = offender->topic->name,
                        .stamp = offender->stamp,
                        .start_ns = offender->start_ns,
                        .end_ns = offender->end_ns,
                        .line = offender->line};
}

/* Pins the occurrences of the causes and the offenders of the groups: the worst of each, then the
 * second worst of each, and so on. */
static void pin_members(Pins *pins, const ShownCauses *causes) {
    VEC(Offenders) groups = {0};
    size_t largest = MOST_OCCURRENCES;
    VEC_EACH (const Pin, pin, pins->all) {
        if (!pin->row || !pin->row->offenders.n)
            continue;
        VEC_PUSH(groups, pin->row->offenders);
        largest = MAX_OF(largest, pin->row->offenders.n);
    }
    size_t full = pins->all.n + MOST_MEMBER_PINS;
    for (size_t rank = 0; rank < largest && pins->all.n < full; rank++) {
        VEC_EACH (const CauseGroup *const, cause, *causes)
            if (rank && rank < (*cause)->longest.n) /* the worst has its pin */
                pins_add(pins, (*cause)->longest.at[rank]);
        VEC_EACH (const Offenders, offenders, groups)
            if (rank < offenders->n)
                pins_add_once(pins, occurrence_of_offender(&offenders->at[rank]));
    }
    free(groups.at);
}

static void write_member(Writer *writer, Occurrence member) {
    size_t pin = first_pin_at(writer->pins, &member);
    if (pin != NO_PIN)
        json_count(&writer->json, NULL, pin);
}

static void write_row(Writer *writer, const Row *row) {
    JsonOut *json = &writer->json;
    if (row_is_finding(row))
        json_string(json, "verdict", verdict_names[row->verdict]);
    json_text(json, "rule", row->rule->id);
    Buf scratch = {0};
    write_cut_to_fit(writer, "message",
                     tagged_resolve(&scratch, json->redactor, str_of(row->message)));
    buf_free(&scratch);
    row_write_place(&writer->text, row);
    write_text(writer, "place");
    if (!row->offenders.n)
        return;
    json_open(json, "offenders", '{');
    json_count(json, "count", row->offenders.n);
    json_open(json, "pins", '[');
    VEC_EACH (const Offender, offender, row->offenders)
        write_member(writer, occurrence_of_offender(offender));
    json_close(json, ']');
    json_close(json, '}');
}

/* `kept` is its item, or NULL. */
static void write_pin(Writer *writer, const Pin *pin, const KeptItem *kept) {
    JsonOut *json = &writer->json;
    const Occurrence *occurrence = &pin->occurrence;
    const Cause *cause = actions_find_cause(writer->report->actions, occurrence_id(occurrence));
    size_t part = kept ? kept->part : axis_part_at(&writer->thinned.axis, occurrence->start_ns);
    json_open(json, NULL, '{');
    json_number(json, "item", kept ? (double)(kept - writer->thinned.kept.at) : NAN);
    write_moment(writer, "from", part, occurrence->start_ns);
    write_moment(writer, "to", part, occurrence->end_ns);
    if (pin->row) {
        write_row(writer, pin->row);
        cause = report_cause_of(writer->report, pin->row);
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
        write_pin(writer, pin, after ? &writer->thinned.kept.at[after - 1] : NULL);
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
        write_cut_to_fit(writer, "name", group->worst.name);
        cause_group_describe(&writer->text, group);
        write_text(writer, "text");
        json_text(json, "culprit", group->cause.blame.culprit.function);
        json_count(json, "count", group->count);
        json_number(json, "samples", (double)sample_table_add(&writer->samples, &group->samples));
        json_open(json, "pins", '[');
        VEC_EACH (const Occurrence, occurrence, group->longest)
            write_member(writer, *occurrence);
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
}

/* A group counts once for each of its offenders. */
static uint64_t count_findings(const RuleResult *result) {
    uint64_t marks = 0;
    VEC_EACH (const RowMark, mark, result->marks)
        marks += verdict_is_finding(mark->verdict) && result->counts[mark->verdict];
    return MAX_OF(marks, result->counts[VERDICT_FAIL] + result->counts[VERDICT_WARN]);
}

static void write_verdicts(Writer *writer) {
    JsonOut *json = &writer->json;
    uint64_t unmarked = 0;
    json_open(json, "rules", '[');
    VEC_EACH (const RuleResult *const, result, writer->report->results->by_rule) {
        json_text(json, NULL, (*result)->rule->id);
        unmarked += count_findings(*result);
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
    json_count(json, "unplaced", writer->report->timeline->timeless);
    json_bool(json, "hasProfile", evidence->profiles.timed_count > 0);
    json_open(json, "inputs", '[');
    VEC_EACH (Input *const, input, evidence->inputs)
        json_tagged(json, NULL, TEXT_INPUT, str_of((*input)->name));
    json_close(json, ']');
    json_open(json, "whole", '[');
    VEC_EACH (const Range, each, writer->thinned.whole) {
        json_open(json, NULL, '[');
        size_t part = axis_part_at(&writer->thinned.axis, each->from_ns / 2 + each->to_ns / 2);
        write_moment(writer, NULL, part, each->from_ns);
        write_moment(writer, NULL, part, each->to_ns);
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

static size_t count_profiled(const Thinned *thinned) {
    size_t count = 0;
    VEC_EACH (const KeptItem, each, thinned->kept)
        count += each->item.is_profiled;
    return count;
}

void capture_data_write(Buf *out, const Report *report, Pins *pins, const ShownCauses *causes) {
    pin_members(pins, causes);
    Map verdicts = bar_verdicts_of(report->results);
    Writer writer = {.json = {.out = out, .redactor = report->timeline->redactor},
                     .report = report,
                     .pins = pins,
                     .thinned =
                         thinned_of(report->timeline, &report->results->evidence, pins, &verdicts)};
    writer.samples = sample_table_new(&report->results->causes.classifier,
                                      causes->n + count_profiled(&writer.thinned));
    buf_adds(out, "<div id=\"capture\" hidden><script type=\"application/json\">");
    json_open(&writer.json, NULL, '{');
    write_clocks(&writer);
    write_extent(&writer);
    write_series(&writer);
    write_pins(&writer);
    write_verdicts(&writer);
    /* Room for samples goes to the causes, then to the items in their order. */
    write_causes(&writer, causes);
    write_items(&writer);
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
