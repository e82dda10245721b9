/* One interval as a report names it, apart from its record. It borrows its texts. */
#pragma once

#include "analyzer/base/json_tree.h"
#include "analyzer/model/cause_json.h"
#include "analyzer/model/record.h"

typedef struct {
    Str subsystem, category, name;
    Stamp stamp;
    int64_t start_ns, end_ns;
    bool is_open;   /* it had not ended by `end_ns` */
    bool is_report; /* of stacks; one that gives no duration has no length */
    int32_t pid;
    uint16_t input;
    uint64_t line; /* 0 if it has none */
} Occurrence;

/* It follows from what is known when the interval opens, so the alerts, the report and a recording
 * agree on it. */
uint64_t occurrence_id(const Occurrence *interval);
/* The texts are its topic's. */
Occurrence occurrence_of(const Record *interval);
static inline double occurrence_ms(const Occurrence *occurrence) {
    return ns_to_ms(occurrence->end_ns - occurrence->start_ns);
}

/* The cause that a report from `sample` gave an interval. Its shares are of the sampled part. */
typedef struct {
    Occurrence interval;
    Cause cause;
} SampledCause;

/* Makes it borrow only from the arena. */
void sampled_cause_move_to(SampledCause *sampled, Arena *arena);
/* Writes the members of its JSON object, and reads them back into the arena. */
void sampled_cause_write_json(JsonOut *json, const SampledCause *sampled);
SampledCause sampled_cause_from_json(const Json *object, const Zone *zone, Arena *arena);
