/* Time stamps as logs print them, and the machine's two clocks. */
#pragma once

#include "analyzer/base/number.h"
#include "analyzer/base/zone.h"

#define NS_PER_DAY (86400 * NS_PER_S)

typedef enum {
    STAMP_NONE,        /* the record did not say when */
    STAMP_RELATIVE,    /* since a boot, or the start of a trace */
    STAMP_TIME_OF_DAY, /* no date */
    STAMP_LOCAL,       /* a date and no zone, so taken as local time */
    STAMP_ZONED,
} StampKind;

typedef struct {
    int64_t ns; /* since 1970 in UTC, for the kinds with a date */
    int32_t zone_s;
    uint8_t kind;   /* StampKind */
    uint8_t digits; /* of the second's fraction */
} Stamp;

/* What one input's stamps have in common with the previous one. Zeroed is fresh. */
typedef struct {
    const Zone *zone; /* of stamps that name none */
    char minute[16];  /* "YYYY-MM-DD HH:MM" */
    int64_t minute_s;
    int32_t local_zone_s;
    bool has_local_zone;
    bool is_repeated_hour; /* the latest local time occurs twice, so previous_ns decided */
    int64_t previous_ns;
    int64_t days; /* midnights passed, for stamps with no date */
} StampReader;

/* "2026-03-02 14:02:19.021337+0100", ISO 8601, and the same without fraction or zone. A local time
 * that occurs twice is the one nearer the previous stamp. */
bool stamp_eat(StampReader *reader, Str *s, Stamp *stamp);
/* That, or "14:02:19.021", which rolls over at midnight. */
bool stamp_eat_any(StampReader *reader, Str *s, Stamp *stamp);
/* The whole text as a date, or a date and time. */
bool stamp_parse_in(const Zone *zone, Str text, Stamp *stamp);
static inline bool stamp_parse(Str text, Stamp *stamp) {
    return stamp_parse_in(NULL, text, stamp);
}

static inline bool stamp_has_date(Stamp stamp) {
    return stamp.kind == STAMP_LOCAL || stamp.kind == STAMP_ZONED;
}
int32_t stamp_resolution_ns(Stamp stamp);
static inline Stamp stamp_plus(Stamp stamp, int64_t ns) {
    stamp.ns += ns;
    return stamp;
}
/* A moment in the local zone. */
Stamp stamp_local(int64_t epoch_ns);

/* "14:02:19.021" */
void stamp_write_clock(Buf *out, Stamp stamp);
/* ISO 8601, with as much as the stamp had. */
void stamp_write_full(Buf *out, Stamp stamp);

int64_t wall_now_ns(void);
int64_t monotonic_now_ns(void);
