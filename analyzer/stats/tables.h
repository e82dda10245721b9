/* What the report says with no rules: each name's count, durations and outcomes. Zeroed is empty.
 */
#pragma once

#include "analyzer/model/record.h"
#include "analyzer/stats/series.h"
#include "analyzer/stats/test_metrics.h"

enum { SLOWEST_KEPT = 5, MOST_OUTCOMES = 100, LONGEST_OUTCOME = 200 };
#define NO_OUTCOME "(none)"
#define OTHER_OUTCOMES "(other)"

typedef struct {
    Str name;
    uint64_t count, orphans;
    Series durations_ms;
} Outcome;

typedef struct {
    const Topic *topic;
    uint64_t events;
    uint64_t pairings[PAIRING_COUNT];
    int64_t longest_unended_ns;
    bool has_unended_signpost, has_uncut_signpost; /* no known end of a capture cut the second */
    int32_t resolution_ns;                         /* the coarsest */
    VEC(Outcome) outcomes;
    Record *slowest[SLOWEST_KEPT]; /* of those that have a duration */
    Record *unended[SLOWEST_KEPT]; /* those that were open for longest */
    Series durations_ms;           /* of all outcomes, after tables_finish */
} Tally;

/* Adds up how long at least one of a set of intervals was open. Zeroed is empty. */
typedef struct {
    size_t open;
    int64_t since_ns, total_ns;
} Busy;

typedef struct {
    Arena arena;
    VEC(Tally *) by_topic;
    VEC(Tally *) all;     /* by name, after tables_finish */
    VEC(Tally *) sorted;  /* those of them that are shown */
    uint64_t too_brief;   /* intervals shorter than a millisecond clock's step */
    Record *longest_hang; /* may be NULL */
    Busy sampling;
    TestMetrics test_metrics;
} Tables;

/* Takes closed intervals, and named records of other kinds. */
void tables_add(Tables *tables, Record *record);
void tables_finish(Tables *tables, bool shows_apples);
void tables_free(Tables *tables);

void busy_change(Busy *busy, bool opens, int64_t time_ns);

/* The longest paired interval of that topic so far, or NULL. */
Record *tables_slowest(const Tables *tables, const Topic *topic);
uint64_t tally_intervals(const Tally *tally);
/* Those that began and never ended. */
uint64_t tally_unended(const Tally *tally);
/* Whether a signpost never ended, and the capture's edge does not excuse that. */
bool tally_never_ends(const Tally *tally);
/* Whether any interval of that name had an outcome. */
bool tally_has_outcomes(const Tally *tally);
/* Whether another of the sorted tallies has the same name as this one. */
bool tables_name_repeats(const Tables *tables, size_t index);
/* Whether any interval is the input's own, as one may be whose begin and end lie outside a slice.
 */
bool tables_have_signposts(const Tables *tables);
uint64_t tables_count_hangs(const Tables *tables);
/* Signposts that did not pair, of those that are shown. */
uint64_t tables_unpaired(const Tables *tables);
