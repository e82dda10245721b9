/* Every interval and event, in the order they closed, for the HTML report to choose from once the
 * findings are known. What does not fit in memory goes to a temporary file. */
#pragma once

#include "analyzer/base/redact.h"
#include "analyzer/base/spill.h"
#include "analyzer/model/cause.h"
#include "analyzer/model/record.h"

/* The records of one topic that ended alike. */
typedef struct {
    const Topic *topic;
    Str outcome; /* as an output may show it */
    PairingState pairing;
    bool is_event;
    bool is_sample;        /* rows of a profile, which show what ran and did not run themselves */
    int32_t resolution_ns; /* the coarsest */
    int64_t longest_ns;
    uint64_t count;
} TimelineSeries;

typedef struct {
    int64_t start_ns, length_ns;
    int64_t clock_ns; /* what its stamp reads, in its own zone */
    uint64_t line;
    uint64_t details_at;
    SampleSource samples;
    uint32_t details_size; /* 0 if they were not kept */
    uint32_t series;
    uint16_t input;
    bool is_relative; /* its stamp counts from a boot or from the start of a trace */
    bool has_date;
    bool is_profiled; /* timed samples of its process cover some of it */
} TimelineItem;

typedef struct {
    VEC(TimelineSeries) series;
    uint64_t count;
    uint64_t timeless; /* records with no stamp, which are not among the items */

    Redactor *redactor; /* for the page's data; NULL without --redact */
    Spill *items, *details;
    uint64_t details_bytes;
    Map places;
    VEC(size_t) outcomes_by_topic;
    Buf scratch, text;
} Timeline;

Timeline *timeline_new(Redactor *redactor);
void timeline_free(Timeline *timeline);

/* Takes what an Observer is given. */
void timeline_add(void *timeline, Record *record);

TimelineItem timeline_item(const Timeline *timeline, uint64_t index);
/* Adds a JSON object with the item's messages, fields, process, thread and cause. */
void timeline_read_details(Buf *out, const Timeline *timeline, const TimelineItem *item);
/* Why the temporary file failed, or NULL. The items cannot be trusted then. */
const char *timeline_error(const Timeline *timeline);
