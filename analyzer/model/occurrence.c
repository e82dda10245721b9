#include "analyzer/model/occurrence.h"

uint64_t occurrence_id(const Occurrence *interval) {
    uint64_t place = hash_mix(interval->line, (uint64_t)MAX_OF(interval->pid, 0));
    return str_hash(interval->name, hash_mix((uint64_t)interval->stamp.ns, place));
}

Occurrence occurrence_of(const Record *interval) {
    return (Occurrence){.subsystem = interval->topic->subsystem,
                        .category = interval->topic->category,
                        .name = interval->topic->name,
                        .stamp = interval->stamp,
                        .start_ns = interval->start_ns,
                        .end_ns = interval->time_ns,
                        .is_open = interval->pairing == PAIRING_OPEN,
                        .is_report = interval->samples != NULL,
                        .pid = interval->pid,
                        .input = interval->input,
                        .line = interval->line};
}

void sampled_cause_move_to(SampledCause *sampled, Arena *arena) {
    Occurrence *interval = &sampled->interval;
    interval->subsystem = str_keep(arena, interval->subsystem);
    interval->category = str_keep(arena, interval->category);
    interval->name = str_keep(arena, interval->name);
    cause_move_to(&sampled->cause, arena);
}

void sampled_cause_write_json(JsonOut *json, const SampledCause *sampled) {
    const Occurrence *interval = &sampled->interval;
    json_text(json, "subsystem", interval->subsystem);
    json_text(json, "category", interval->category);
    json_text(json, "name", interval->name);
    json_stamp(json, "time", interval->stamp);
    json_count(json, "pid", (uint64_t)MAX_OF(interval->pid, 0));
    json_count(json, "inputLine", interval->line);
    json_number(json, "durationMs", occurrence_ms(interval));
    json_number(json, "classShare", sampled->cause.class_share);
    json_bool(json, "classElsewhere", sampled->cause.class_is_elsewhere);
    json_bool(json, "mostlyInCall", sampled->cause.blame.is_mostly_in_call);
    cause_write_json(json, &sampled->cause);
}

SampledCause sampled_cause_from_json(const Json *object, const Zone *zone, Arena *arena) {
    SampledCause sampled = {
        .interval = {.subsystem = json_get_text(object, "subsystem"),
                     .category = json_get_text(object, "category"),
                     .name = json_get_text(object, "name"),
                     .line = json_get_count(object, "inputLine"),
                     .pid = (int32_t)(json_get_count(object, "pid") & INT32_MAX)},
        .cause = cause_from_json(object, arena),
    };
    Occurrence *interval = &sampled.interval;
    if (!stamp_parse_in(zone, json_get_text(object, "time"), &interval->stamp))
        interval->stamp = (Stamp){0};
    interval->start_ns = interval->stamp.ns;
    interval->end_ns = interval->start_ns + ms_to_ns(json_get_number(object, "durationMs"));
    sampled.cause.interval_ms = occurrence_ms(interval);
    sampled.cause.class_share = json_get_number(object, "classShare");
    sampled.cause.class_is_elsewhere = json_get_bool(object, "classElsewhere");
    sampled.cause.blame.is_mostly_in_call = json_get_bool(object, "mostlyInCall");
    sampled_cause_move_to(&sampled, arena);
    return sampled;
}
