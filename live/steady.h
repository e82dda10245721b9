/* Keeps the time line of the alerts steady when the stamps of a live log are not. A stamp that is
 * ahead of the machine's clock, or well behind the one before, waits for the next to show whether
 * it is a stray or the clock has stepped. An old capture passes through as it is. */
#pragma once

#include "analyzer/model/record.h"

/* A record whose stamp is older than this when it arrives is from a saved capture. */
#define OLD_NS (30 * NS_PER_S)

typedef struct {
    DraftSink sink;
    int64_t shift_ns; /* added to the log's times, to make up for its steps */

    int64_t latest_ns, arrived_ns; /* the latest shifted stamp, and when that came */
    bool is_live;                  /* that stamp was not old */
    bool is_punctual;              /* nor in the future */
    uint64_t open_intervals;       /* at most */

    enum { STAMP_IN_STEP, STAMP_AHEAD, STAMP_BEHIND } doubt;
    Draft held;
    int64_t expected_ns; /* what the clock read when it came */
    Arena arena;
} Steady;

void steady_free(Steady *steady);
void steady_take(Steady *steady, Draft *draft);
static inline bool steady_is_holding(const Steady *steady) {
    return steady->doubt != STAMP_IN_STEP;
}
/* Decides about the draft that it holds, when no other has followed. */
void steady_settle(Steady *steady);
