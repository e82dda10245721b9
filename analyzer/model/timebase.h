/* Mach ticks to nanoseconds. Records do not say how long a tick is, so it is worked out for each
 * boot from two records' wall-clock stamps. After that the wall clock may step as it likes. */
#pragma once

#include "analyzer/base/table.h"

typedef struct {
    uint32_t numer, denom; /* nanoseconds a tick; 0/0 is unknown */
} Timebase;

#define TIMEBASE_APPLE_SILICON ((Timebase){125, 3})

int64_t timebase_ns(Timebase timebase, uint64_t from_ticks, uint64_t to_ticks);
int32_t timebase_resolution_ns(Timebase timebase);

typedef struct {
    uint16_t index;
    Timebase timebase;
    bool anchored, gave_up;
    unsigned misfits; /* steps between records that fit no timebase, while none is known */
    uint64_t anchor_ticks, last_ticks;
    int64_t anchor_ns, last_wall_ns;
} Boot;

/* The boots of all inputs. Zeroed but for `given` is empty. */
typedef struct {
    Timebase given;
    Map by_uuid;
    MapEntry *latest;
    uint16_t count;
} Boots;

void boots_free(Boots *boots);
/* Finds the record's boot and learns from the record. */
Boot *boots_observe(Boots *boots, Str uuid, uint64_t ticks, int64_t wall_ns);
/* For when no more records will come to decide. If only one step fits no timebase, the wall clock
 * has stepped there, so Apple silicon's is taken; it says whether it was. */
bool boot_assume_timebase(Boot *boot);
/* False if the stamps so far fit no timebase, so that a later record must decide. With `force`
 * the wall clock stands in. */
bool boot_place(Boot *boot, uint64_t ticks, int64_t wall_ns, bool force, int64_t *time_ns);
